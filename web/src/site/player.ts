import { signal } from "@preact/signals";
import type { EventPage, Update } from "../api/types.ts";
import { withEvent } from "../state/events.ts";
import type { Frame } from "./recording.ts";

const YEAR = 365 * 86_400;
const clock = () => Date.now() / 1000;

/** How much of the recording has played, from 0 to 1. */
export const progress = signal(0);

/** Plays the frames by the clock, over and over, and holds the answers as they stood at that moment. */
export class Player {
  readonly answers = new Map<string, unknown>();
  /** When the recording began. */
  readonly began: number;
  private readonly frames: Frame[];
  private readonly tell: (json: string) => void;
  private next = 0;
  /** Seconds from the recording's clock to ours. */
  private shift = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(frames: Frame[], tell: (json: string) => void) {
    this.frames = frames;
    this.tell = tell;
    this.began = frames[0]?.time ?? 0;
  }

  /** From the start, or from where a session that begins later is first there. */
  start(session: string | null): void {
    const first = this.frames.findIndex(({ answers }) => `sessions/${session}` in answers);
    const past = this.frames.slice(0, Math.max(first, 0) + 1);
    this.answers.clear();
    for (const frame of past) this.take(frame);
    this.next = past.length;
    this.shift = clock() - (past.at(-1)?.time ?? 0);
    this.play();
  }

  again(): void {
    this.start(null);
    this.tell(this.json({ type: "reset", session: null } satisfies Update));
  }

  /** With its times moved to now. No count or price comes near the recording's date in Unix seconds. */
  json(value: unknown): string {
    const isTime = (item: unknown): item is number => typeof item === "number" && Math.abs(item - this.began) < YEAR;
    return JSON.stringify(value, (_, item) => (isTime(item) ? item + this.shift : item));
  }

  private play(): void {
    clearTimeout(this.timer);
    let frame = this.frames[this.next];
    for (; frame && frame.time + this.shift <= clock(); frame = this.frames[++this.next]) {
      this.take(frame);
      for (const update of frame.updates) this.tell(this.json(update));
    }
    progress.value = (clock() - this.shift - this.began) / ((this.frames.at(-1)?.time ?? 0) - this.began);
    this.timer = frame
      ? setTimeout(() => this.play(), (frame.time + this.shift - clock()) * 1000)
      : setTimeout(() => this.again(), 1000);
  }

  private take({ answers, updates }: Frame): void {
    for (const [address, answer] of Object.entries(answers)) this.answers.set(address, answer);
    for (const update of updates) {
      if (update.type === "session") this.answers.set(`sessions/${update.session.id}`, update.session);
      else if (update.type === "gone") this.answers.delete(`sessions/${update.session}`);
      else if (update.type === "job_output")
        this.answers.set(`sessions/${update.session}/jobs/${update.job}/output`, update.output);
      else if (update.type === "event") {
        const address = `sessions/${update.session}/events`;
        this.answers.set(address, withEvent(this.answers.get(address) as EventPage, update.event));
      }
    }
  }
}
