import { effect } from "@preact/signals";
import { api, failedWith, outOfReach } from "../api/client.ts";
import type { Request } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { useLoaded } from "../state/useLoaded.ts";

/** A request that is gone is no failure: the stream is about to say so. */
const isGone = (error: unknown) => failedWith(error, 409) && !outOfReach(error);
const fetchRequest = (id: string) => api.request(id).catch((error) => (isGone(error) ? null : Promise.reject(error)));

type Early = { coming: Promise<Request | null>; request?: Request | null };
let early = new Map<string, Early>();

function fetchEarly(id: string): Early {
  const one: Early = { coming: fetchRequest(id) };
  one.coming.then(
    (request) => (one.request = request),
    () => early.delete(id),
  );
  return one;
}

// A request is fetched as soon as the stream names it, which is a frame or more before its card is first drawn.
let loads = catalog.loads.peek();
effect(() => {
  const ids = catalog.sessions.value.flatMap(({ attention }) => attention?.request ?? []);
  // The privacy rules may have changed.
  if (loads !== catalog.loads.value) early.clear();
  loads = catalog.loads.value;
  early = new Map(ids.map((id) => [id, early.get(id) ?? fetchEarly(id)]));
});

export function useRequest(id: string): { request?: Request | null; problem?: string } {
  const { value, problem } = useLoaded(() => early.get(id)?.coming ?? fetchRequest(id));
  return { request: early.get(id)?.request ?? value, problem };
}
