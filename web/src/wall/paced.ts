import { batch } from "@preact/signals";
import type { Update } from "../api/types.ts";
import { Feed } from "../state/feed.ts";

/** A tab that gets no frames must not pile updates up. */
const MOST_HELD = 200;

/** Where frames are slow, being current matters more than being smooth. */
const LONGEST_WAIT_MS = 1000;

/** Who waits for a turn, and since when. */
const line = new Map<PacedFeed, number>();
let frame = 0;

function serveNext(): void {
  const [first] = line.keys();
  first?.catchUp();
  for (const [feed, since] of line) if (performance.now() - since > LONGEST_WAIT_MS) feed.catchUp();
  frame = line.size && requestAnimationFrame(serveNext);
}

/** Feeds take turns, one to a frame, so that a frame's work does not grow with the number of busy agents. */
export class PacedFeed extends Feed {
  private held: Update[] = [];

  override apply(update: Update): void {
    const about = update.type === "session" ? update.session.id : "session" in update ? update.session : null;
    if (update.type === "heartbeat" || (about && this.watched && about !== this.watched)) return;
    this.held.push(update);
    if (!line.has(this)) line.set(this, performance.now());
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
