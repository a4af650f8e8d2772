import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, messageOf } from "../api/client.ts";
import type { ScanStep } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { searchWords } from "../words/search.ts";

export interface Scan {
  step?: ScanStep;
  problem?: string;
  ended?: true;
}

async function follow(question: string, stop: AbortSignal, show: (step: ScanStep) => void): Promise<void> {
  const { body } = await api.scan(question, stop);
  const steps = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (let next = await steps?.read(); next?.value; next = await steps?.read()) {
    const step: ScanStep = JSON.parse(next.value.data);
    show(step);
    if (step.done) return;
  }
  throw new Error(searchWords().scanBroke);
}

/** Scans the logs while there is a question. Stopping keeps what was found, and the server ends its work. */
export function useScan(question: string | null): [Scan | null, () => void] {
  const [scan, setScan] = useState<Scan & { question?: string }>({});
  const stop = useRef(() => {});
  useEffect(() => {
    setScan({});
    if (!question) return;
    const running = new AbortController();
    const note = (news: Scan) => running.signal.aborted || setScan((known) => ({ ...known, ...news, question }));
    stop.current = () => {
      note({ ended: true });
      running.abort();
    };
    follow(question, running.signal, (step) => note({ step })).then(
      () => note({ ended: true }),
      (error) => note({ ended: true, problem: messageOf(error) }),
    );
    return () => running.abort();
    // The catalog loads afresh when the privacy rules change.
  }, [question, catalog.loads.value]);
  return [question ? (scan.question === question ? scan : {}) : null, () => stop.current()];
}
