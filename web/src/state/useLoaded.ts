import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { messageOf } from "../api/client.ts";
import { catalog } from "./catalog.ts";
import { Loader } from "./loader.ts";

/**
 * Loads again when a reason changes, and when the privacy rules may have. One load runs at a time, and the next asks
 * for the newest, so none queue up.
 */
export function useLoaded<T>(fetch: () => Promise<T>, reasons: unknown[] = []): { value?: T; problem?: string } {
  const [loaded, setLoaded] = useState<{ value?: T; problem?: string }>({});
  const newest = useRef(fetch);
  newest.current = fetch;
  const loader = useMemo(() => {
    const report = (error: unknown): never => {
      setLoaded(({ value }) => ({ value, problem: messageOf(error) }));
      throw error;
    };
    return new Loader(
      () => newest.current().catch(report),
      (value) => setLoaded({ value }),
    );
  }, []);
  useEffect(() => () => loader.stop(), [loader]);
  useLayoutEffect(() => void loader.load(), [loader, catalog.loads.value, ...reasons]);
  return loaded;
}
