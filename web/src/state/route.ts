import { computed, signal } from "@preact/signals";
import { asQuery } from "../api/client.ts";
import { here, hrefOf } from "./address.ts";

const address = signal(here());
const path = computed(() => address.value.split("?")[0] ?? "/");
const query = computed(() => address.value.slice(path.value.length));
export const routedQuery = computed(() => new URLSearchParams(query.value));
/** The event at which the address opens its session. */
export const routedEvent = computed(() => routedQuery.value.get("event"));

addEventListener("popstate", () => {
  address.value = here();
});

/** The id, nickname or prefix in the address, if it names a session. */
export const routedSession = computed(() => {
  const ref = /^\/sessions\/([^/]+)/.exec(path.value)?.[1];
  if (!ref) return null;
  try {
    return decodeURIComponent(ref);
  } catch {
    return ref;
  }
});

const VIEWS = ["board", "inbox", "wall", "messenger", "search", "usage"] as const;
export type ViewName = (typeof VIEWS)[number];
export const routedPath = computed(() => path.value.replace(/\/$/, ""));
/** The view of many agents that the address names, if any. */
export const routedView = computed(() => VIEWS.find((view) => path.value.split("/")[1] === view) ?? null);

let cameFrom = "/";

/** Goes to a view, or from it back to where one was. */
export function toggleView(view: ViewName): void {
  const there = routedView.peek() === view;
  if (!there) cameFrom = address.peek();
  navigate(there ? cameFrom : `/${view}`);
}

export const sessionPath = (id: string) => `/sessions/${encodeURIComponent(id).replaceAll("%3A", ":")}`;

type Query = Record<string, string | null | undefined>;

/** An address, with those of the values that say something. */
export function withQuery(base: string, values: Query): string {
  const given = asQuery(values);
  return given ? `${base}?${given}` : base;
}

/** The present address with some values of its query changed. */
export const amended = (values: Query) =>
  withQuery(path.value, { ...Object.fromEntries(routedQuery.value), ...values });

export function navigate(to: string, how: "pushState" | "replaceState" = "pushState"): void {
  if (to !== here()) history[how](null, "", hrefOf(to));
  address.value = here();
}

/** The attributes of a link within the page. A click with a modifier is left to the browser. */
export function linkTo(to: string) {
  const onClick = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  };
  return { href: hrefOf(to), onClick };
}
