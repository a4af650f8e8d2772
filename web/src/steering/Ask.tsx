import { signal } from "@preact/signals";
import { useRef } from "preact/hooks";
import type { Consultation } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { Spinner } from "../ui/badges.tsx";
import { Markdown } from "../ui/Markdown.tsx";
import { steeringWords } from "../words/steering.ts";
import { act } from "./act.ts";
import { Draft, perSession } from "./draft.ts";
import { MessageBox } from "./MessageBox.tsx";
import { Note, Problem } from "./Note.tsx";

const TONES = { fork: "good", excerpt: "warn", last_reply: "plain" } as const;

/** An answer can take minutes, so it does not depend on the dialog staying open. */
const consultationOf = perSession((id) => ({
  draft: new Draft(`ask.${id}`),
  last: signal<{ question: string; answer: Consultation } | null>(null),
  /** The catalog's count of loads for which the answer is fit to show. Only asking again could mask it anew. */
  fitFor: signal(0),
}));

export function Ask({ id }: { id: string }) {
  const t = steeringWords();
  const { draft, last, fitFor } = consultationOf(id);
  const field = useRef<HTMLTextAreaElement>(null);
  const busy = draft.busy.value;
  const ask = () =>
    draft.run(async () => {
      if (draft.empty) return;
      const { text: question, sent } = draft.take();
      const loads = catalog.loads.peek();
      const { answer } = await act({ type: "ask", session: id, question });
      fitFor.value = loads;
      last.value = answer && { question, answer };
      sent();
    });
  const showAnyway = () => {
    fitFor.value = catalog.loads.peek();
    field.current?.focus();
  };
  const fit = fitFor.value === catalog.loads.value;
  return (
    <>
      <div aria-live="polite">{last.value && (fit ? <Answer {...last.value} /> : <Hidden show={showAnyway} />)}</div>
      <Problem text={draft.problem.value} />
      <MessageBox
        draft={draft}
        field={field}
        label={t.question}
        placeholder={t.askHint}
        takesImages={false}
        onSubmit={ask}
      >
        <span class="aside hint">{t.does.ask}</span>
        <button type="button" class="button primary push" aria-disabled={busy || draft.empty} onClick={ask}>
          {busy && <Spinner />}
          {busy ? t.asking : t.ask}
        </button>
      </MessageBox>
    </>
  );
}

function Hidden({ show }: { show: () => void }) {
  const t = steeringWords();
  return (
    <Note tone="info" icon="lock" text={t.answerHidden}>
      <button type="button" class="button outlined" onClick={show}>
        {t.showAnswer}
      </button>
    </Note>
  );
}

function Answer({ question, answer: { text, basis, agent, why } }: { question: string; answer: Consultation }) {
  const t = steeringWords();
  return (
    <div class="consulted">
      <q>{question}</q>
      <p class="aside">
        <span class="chip" data-tone={TONES[basis]}>
          {t.basis[basis]}
        </span>{" "}
        {t.basisHelp[basis]} {(agent || why) && `(${agent ?? why})`}
      </p>
      <Markdown text={text} />
    </div>
  );
}
