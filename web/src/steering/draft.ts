import { type Signal, signal } from "@preact/signals";
import { messageOf } from "../api/client.ts";
import { rememberedText } from "../state/remembered.ts";
import { obstacleWords, whyFailed } from "./act.ts";
import { type Attachment, readImages } from "./images.ts";

/** A piece of work that runs once at a time, and why it last failed. */
export class Effort {
  readonly busy = signal(false);
  readonly problem = signal<string | null>(null);

  async run(work: () => Promise<void>): Promise<void> {
    if (this.busy.peek()) return;
    this.busy.value = true;
    this.problem.value = null;
    try {
      await work();
    } catch (error) {
      this.problem.value = whyFailed(error);
    }
    this.busy.value = false;
  }
}

/** What a person has written and not yet sent. The text outlasts a reload, and the images a change of page. */
export class Draft extends Effort {
  readonly text: Signal<string>;
  readonly attachments = signal<Attachment[]>([]);
  /** A message that was taken can still come to nothing, as when it is held and the server stops. */
  lastSent = "";

  constructor(name: string) {
    super();
    this.text = rememberedText(`draft.${name}`);
  }

  get empty(): boolean {
    return !this.text.value.trim() && !this.attachments.value.length;
  }

  async attach(files: File[], allowed: boolean): Promise<void> {
    this.problem.value = allowed ? null : obstacleWords("no_images");
    if (!allowed) return;
    try {
      const added = await readImages(files, this.attachments.peek());
      this.attachments.value = [...this.attachments.peek(), ...added];
    } catch (error) {
      this.problem.value = messageOf(error);
    }
  }

  detach(gone: Attachment[]): void {
    this.attachments.value = this.attachments.peek().filter((one) => !gone.includes(one));
  }

  /** The message as it stands. `sent` takes it out of the draft, and leaves what was written since. */
  take() {
    const text = this.text.peek();
    const attachments = this.attachments.peek();
    const sent = () => {
      if (this.text.peek().startsWith(text)) this.text.value = this.text.peek().slice(text.length);
      this.detach(attachments);
      this.lastSent = text;
    };
    return { text, images: attachments.map(({ image }) => image), sent };
  }
}

/** One for each session, made when first asked for and then kept. */
export function perSession<T>(make: (id: string) => T): (id: string) => T {
  const made = new Map<string, T>();
  return (id) => {
    const one = made.get(id) ?? make(id);
    made.set(id, one);
    return one;
  };
}
