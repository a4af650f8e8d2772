import { api } from "../api/client.ts";
import type { Attention, Call, Session } from "../api/types.ts";
import { useLoaded } from "../editor/useLoaded.ts";
import { catalog } from "../state/catalog.ts";
import { Diff } from "../ui/Diff.tsx";
import { Markdown } from "../ui/Markdown.tsx";
import { boardWords } from "../words/board.ts";

const LATEST_EVENTS = 200;

async function waitingCall(session: string, id: string | null): Promise<Call | undefined> {
  if (!id) return;
  const { events } = await api.events(session, LATEST_EVENTS);
  const call = events.find((event): event is Call => event.kind === "call" && event.id === id);
  return call?.clipped ? api.wholeEvent(session, call) : call;
}

/** What exactly is asked: the command, the diff, the question or the plan, whole. */
export function Request({ session, attention }: { session: Session; attention: Attention }) {
  const b = boardWords();
  const { kind, tool, detail } = attention;
  const { value: call } = useLoaded(
    () => waitingCall(attention.session ?? session.id, attention.call),
    [catalog.loads.value],
  );
  if (kind === "quota" || kind === "sign_in") return <p class="request">{b.remedy[kind]}</p>;
  const text = call?.target ?? detail;
  const questions = kind === "question" ? questionsIn(call) : [];
  return (
    <div class="request">
      {tool && <p class="aside">{[tool, call?.description].filter(Boolean).join(" · ")}</p>}
      {questions.length > 0 ? (
        questions.map((one, place) => <Question key={place} {...one} />)
      ) : (
        <>
          {text && kind === "plan" && <Markdown text={text} />}
          {text && kind !== "plan" && call?.changes[0]?.path !== text && <pre class="exact">{text}</pre>}
          {call?.changes.map((change) => (
            <Diff key={change.path} change={change} cwd={session.cwd} />
          ))}
          {Object.entries(call?.input ?? {}).map(([name, value]) => (
            <pre key={name} class="terminal">
              {name}: {typeof value === "string" ? value : JSON.stringify(value, null, 2)}
            </pre>
          ))}
        </>
      )}
      {!text && catalog.info.value?.privacy === "stream" && (
        <p class="aside">
          {b.withheld} <code>--no-stream-mode</code>
        </p>
      )}
    </div>
  );
}

type Asked = { question: string; options?: unknown };

/** Arguments in any other shape are shown as they are. */
function questionsIn(call: Call | undefined): Asked[] {
  const questions = call?.input?.questions;
  return Array.isArray(questions) && questions.every((one) => typeof one?.question === "string") ? questions : [];
}

function Question({ question, options }: Asked) {
  return (
    <>
      <p class="question">{question}</p>
      {Array.isArray(options) && (
        <ol>
          {options.map((option, place) => (
            <li key={place}>
              {typeof option?.label === "string" ? option.label : JSON.stringify(option)}
              {typeof option?.description === "string" && <span class="aside"> · {option.description}</span>}
            </li>
          ))}
        </ol>
      )}
    </>
  );
}
