import { batch, signal } from "@preact/signals";
import type { Session, Update } from "../api/types.ts";
import { now } from "../state/clock.ts";
import { Feed } from "../state/feed.ts";

/** Between two turns. It leaves the frames in which a pane loads and draws what its turn brought. */
const GAP_MS = 60;
/** Where turns come slowly, as in a hidden tab, being current matters more than being smooth. */
const LONGEST_WAIT_MS = 1500;
const MOST_HELD = 500;

/** Who waits for a turn, and since when. */
const line = new Map<PacedFeed, number>();
let resting = false;

function serveNext(): void {
  const [first] = line.keys();
  resting = first !== undefined;
  if (!first) return;
  setTimeout(serveNext, GAP_MS);
  first.catchUp();
  for (const [feed, since] of line) if (performance.now() - since > LONGEST_WAIT_MS) feed.catchUp();
}

/** Feeds take turns, so that the page's work does not grow with how many agents there are, or how busy. */
export class PacedFeed extends Feed {
  /** The clock, whose tick waits for this feed's turn if one is due. Otherwise all panes would change in one frame. */
  readonly pacedNow = signal(now.peek());
  private held: Update[] = [];

  override start(): () => void {
    const stopFeed = super.start();
    const stopClock = now.subscribe((time) => {
      if (!line.has(this)) this.pacedNow.value = time;
    });
    return () => {
      stopFeed();
      stopClock();
    };
  }

  override apply(update: Update): void {
    const about = update.type === "session" ? update.session.id : "session" in update ? update.session : null;
    if (update.type === "heartbeat" || (about && this.watched && about !== this.watched)) return;
    this.held.push(update);
    if (!line.has(this)) line.set(this, performance.now());
    const urgent = update.type === "session" && this.isUrgent(update.session);
    if ((urgent && this.watched) || this.held.length >= MOST_HELD) this.catchUp();
    else if (!resting) {
      resting = true;
      // The other updates from the same line of the log are close behind.
      setTimeout(serveNext, GAP_MS / 4);
    }
  }

  private isUrgent({ state, attention }: Session): boolean {
    return state !== this.state.peek() || attention?.request !== this.present.peek()?.attention?.request;
  }

  catchUp(): void {
    line.delete(this);
    batch(() => {
      this.pacedNow.value = now.peek();
      for (const update of this.held.splice(0)) super.apply(update);
    });
  }
}
