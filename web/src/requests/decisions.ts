import { type Signal, signal } from "@preact/signals";
import type { Answer, Approve, Reject, Request } from "../api/types.ts";
import { act, whyFailed } from "../steering/act.ts";
import { noteFailure } from "./Alerts.tsx";
import { type Answered, UNANSWERED } from "./Questions.tsx";

type Decision = Approve | Reject | Answer;
const REMEMBERED = 100;

/** What a person has begun to say to one request. It outlives the card, which goes with every change of view. */
export class Draft {
  readonly reason: Signal<string>;
  readonly answers: Signal<Answered[]>;
  readonly sent = signal<Decision["type"] | null>(null);
  private readonly ids: { session: string; request: string };

  constructor({ id, session, questions }: Request, reason: string) {
    this.ids = { session, request: id };
    this.reason = signal(reason);
    this.answers = signal(questions.map(() => UNANSWERED));
  }

  pick(place: number, answer: Answered): void {
    this.answers.value = Object.assign([...this.answers.peek()], { [place]: answer });
  }

  /** `shownIn` is the session whose card this is: the request's own, or one that it works for. */
  async send(type: Decision["type"], shownIn: string): Promise<void> {
    if (this.sent.peek()) return;
    this.sent.value = type;
    noteFailure(shownIn, null);
    try {
      await act(this.decision(type));
    } catch (error) {
      this.sent.value = null;
      noteFailure(shownIn, whyFailed(error));
    }
  }

  private decision(type: Decision["type"]): Decision {
    if (type === "reject") return { type, ...this.ids, reason: this.reason.peek().trim() };
    return type === "answer" ? { type, ...this.ids, answers: this.answers.peek() } : { type, ...this.ids };
  }
}

const drafts = new Map<string, Draft>();

/** A reason carries over to a changed request. Answers do not, since the options may be others. */
export function draftOf(request: Request): Draft {
  const draft =
    drafts.get(request.id) ?? new Draft(request, drafts.get(request.previous?.id ?? "")?.reason.peek() ?? "");
  drafts.set(request.id, draft);
  for (const id of [...drafts.keys()].slice(0, -REMEMBERED)) drafts.delete(id);
  return draft;
}
