import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../api/client.ts";
import { catalog } from "./catalog.ts";

export interface Answer<T> {
  /** The last that came, kept while the next is on its way so that nothing blinks. */
  value?: T;
  problem?: string;
  /** What there is answers an earlier question. */
  stale: boolean;
}

interface Options {
  /** Waits this long for the question to change again. */
  pauseMs?: number;
  /** Asks the same again when this changes. */
  round?: unknown;
}

/** The answer to a question that may change at any time. One to an earlier question never replaces it. */
export function useAnswer<T>(
  question: string,
  ask: (stop: AbortSignal) => Promise<T | undefined>,
  { pauseMs = 0, round }: Options = {},
): Answer<T> {
  const [answer, setAnswer] = useState<{ question?: string; value?: T; problem?: string }>({});
  useEffect(() => {
    const asking = new AbortController();
    const settle = (outcome: typeof answer) => asking.signal.aborted || setAnswer({ question, ...outcome });
    const timer = setTimeout(async () => {
      try {
        settle({ value: await ask(asking.signal) });
      } catch (error) {
        settle({ problem: messageOf(error) });
      }
    }, pauseMs);
    return () => {
      clearTimeout(timer);
      asking.abort();
    };
    // The catalog loads afresh when the privacy rules change.
  }, [question, round, catalog.loads.value]);
  return { value: answer.value, problem: answer.problem, stale: answer.question !== question };
}
