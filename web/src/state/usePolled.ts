import { useEffect, useState } from "preact/hooks";

/** The last answer to a question that is asked again, `pauseMs` after each answer, while it is `wanted`. */
export function usePolled<T>(ask: () => Promise<T>, pauseMs: number, wanted: boolean): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useEffect(() => {
    if (!wanted) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let stopped = false;
    const poll = async () => {
      const next = await ask();
      if (stopped) return;
      setAnswer(next);
      timer = setTimeout(poll, pauseMs);
    };
    void poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [wanted]);
  return answer;
}
