import { api } from "../api/client.ts";
import type { Attention, Call, Question, Session } from "../api/types.ts";
import { useLoaded } from "../state/useLoaded.ts";
import { Details } from "./Details.tsx";
import { ReadOnly } from "./Questions.tsx";
import { Withheld, Wording } from "./remarks.tsx";

const LATEST_EVENTS = 200;

async function waitingCall(session: string, id: string | null): Promise<Call | undefined> {
  if (!id) return;
  const { events } = await api.events(session, LATEST_EVENTS);
  const call = events.find((event): event is Call => event.kind === "call" && event.id === id);
  return call?.clipped ? api.wholeEvent(session, call) : call;
}

/** What a wait asks for according to the log, where the agent has put no request to tailtower. */
export function Logged({ session, attention }: { session: Session; attention: Attention }) {
  const { kind, tool, detail } = attention;
  const { value: call } = useLoaded(() => waitingCall(attention.session ?? session.id, attention.call));
  const text = call?.target ?? detail;
  const changes = call?.changes ?? [];
  const questions = kind === "question" ? questionsIn(call) : [];
  return (
    <>
      {questions.length > 0 ? (
        questions.map((one, place) => <ReadOnly key={place} {...one} />)
      ) : (
        <Details
          command={kind !== "plan" && changes[0]?.path !== text ? text : null}
          plan={kind === "plan" ? text : null}
          changes={changes}
          input={call?.input ?? null}
          paths={[]}
          cwd={null}
        />
      )}
      {!text && <Withheld />}
      <Wording tool={tool} title={call?.description ?? null} />
    </>
  );
}

/** Arguments in any other shape are shown as they are. */
function questionsIn(call: Call | undefined): Question[] {
  const questions = call?.input?.questions;
  if (!Array.isArray(questions) || !questions.every((one) => typeof one?.question === "string")) return [];
  return questions.map(({ question, options }) => ({
    text: question,
    options: (Array.isArray(options) ? options : []).map((option) => ({
      label: typeof option?.label === "string" ? option.label : JSON.stringify(option),
      description: typeof option?.description === "string" ? option.description : null,
    })),
    header: null,
    many: false,
    free: false,
  }));
}
