import { batch } from "@preact/signals";
import type { Update } from "../api/types.ts";
import { Feed } from "../state/feed.ts";

/** A tab that gets no frames must not pile updates up. */
const MOST_HELD = 200;

const line = new Set<PacedFeed>();
let frame = 0;

function serveNext(): void {
  const [first] = line;
  first?.catchUp();
  frame = line.size && requestAnimationFrame(serveNext);
}

/** Feeds take turns, one to a frame, so that a frame's work does not grow with the number of busy agents. */
export class PacedFeed extends Feed {
  private held: Update[] = [];

  override apply(update: Update): void {
    const about = update.type === "session" ? update.session.id : "session" in update ? update.session : null;
    if (update.type === "heartbeat" || (about && this.watched && about !== this.watched)) return;
    this.held.push(update);
    line.add(this);
    if (this.held.length >= MOST_HELD) this.catchUp();
    else if (!frame) frame = requestAnimationFrame(serveNext);
  }

  catchUp(): void {
    line.delete(this);
    batch(() => {
      for (const update of this.held.splice(0)) super.apply(update);
    });
  }
}
