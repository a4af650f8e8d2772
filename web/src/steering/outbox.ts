import { effect, type Signal, signal } from "@preact/signals";
import type { Receipt } from "../api/types.ts";
import { rememberedText } from "../state/remembered.ts";
import { navigate, sessionPath } from "../state/route.ts";
import { act } from "./act.ts";
import { attempt } from "./attempt.ts";
import { Draft, perSession } from "./draft.ts";

const FRESH_MS = 4000;
/** The session whose composer should take the focus. */
export const addressed = signal<string | null>(null);

/** A session's draft, and what became of its last message. */
export class Outbox extends Draft {
  readonly asCommand = signal(false);
  readonly receipt = signal<Receipt | null>(null);
  /** Whether the receipt has only just come. */
  readonly fresh = signal(false);
  /** The text that may never have arrived. It is out of the draft, so that one more Enter cannot send it twice. */
  readonly unconfirmed: Signal<string>;
  private readonly id: string;
  private fading: ReturnType<typeof setTimeout> | undefined;

  constructor(id: string) {
    super(id);
    this.id = id;
    this.unconfirmed = rememberedText(`unconfirmed.${id}`);
    // Leave to run a command ends with that command.
    effect(() => {
      if (!this.commandSign) this.asCommand.value = false;
    });
  }

  get commandSign(): string | undefined {
    return /^\s*([!/])/.exec(this.text.value)?.[1];
  }

  /** `first` brings the session within reach. */
  send(first?: "resume" | "takeover"): Promise<void> {
    return this.run(async () => {
      const { empty } = this;
      const { text, images, sent } = this.take();
      const as_command = this.asCommand.peek();
      this.receipt.value = null;
      const reached = first && (await attempt({ type: first, session: this.id }));
      if (reached === null) return;
      const session = reached?.session ?? this.id;
      if (!empty) {
        outboxOf(session).note(await act({ type: "send", session, text, images, as_command }), text);
        sent();
        this.asCommand.value = false;
      }
      if (session !== this.id) navigate(sessionPath(session));
    });
  }

  note(receipt: Receipt, text: string): void {
    this.receipt.value = receipt;
    if (receipt.outcome === "unconfirmed") this.unconfirmed.value = joined(this.unconfirmed.peek(), text);
    this.fresh.value = true;
    clearTimeout(this.fading);
    this.fading = setTimeout(() => (this.fresh.value = false), FRESH_MS);
  }

  discardHeld(): Promise<void> {
    return this.run(async () => {
      await act({ type: "discard", session: this.id });
      this.receipt.value = null;
    });
  }

  settleUnconfirmed(putBack: boolean): void {
    if (putBack) this.text.value = joined(this.unconfirmed.peek(), this.text.peek());
    this.unconfirmed.value = "";
    if (this.receipt.peek()?.outcome === "unconfirmed") this.receipt.value = null;
    addressed.value = this.id;
  }
}

const joined = (...texts: string[]) => texts.filter(Boolean).join("\n\n");

export const outboxOf = perSession((id) => new Outbox(id));
