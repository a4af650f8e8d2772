import type { Update } from "../api/types.ts";

const RETRY_MS = 2000;

/**
 * Loads a snapshot while updates keep coming. Those heard meanwhile may be newer than the snapshot, so they are
 * handed over with it, to be applied again. One load runs at a time, and one that fails is tried again.
 */
export class Loader<Snapshot> {
  private readonly fetch: () => Promise<Snapshot>;
  private readonly show: (snapshot: Snapshot, heard: Update[]) => void;
  private heard: Update[] | null = null;
  private again = false;
  private stopped = false;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(fetch: () => Promise<Snapshot>, show: (snapshot: Snapshot, heard: Update[]) => void) {
    this.fetch = fetch;
    this.show = show;
  }

  note(update: Update): void {
    this.heard?.push(update);
  }

  async load(): Promise<void> {
    if (this.stopped) return;
    this.again = this.heard !== null;
    if (this.again) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    const heard: Update[] = [];
    this.heard = heard;
    try {
      const snapshot = await this.fetch();
      if (!this.stopped) this.show(snapshot, heard);
    } catch {
      this.loadSoon(RETRY_MS);
    }
    this.heard = null;
    if (this.again) await this.load();
  }

  loadSoon(milliseconds: number): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      void this.load();
    }, milliseconds);
  }

  stop(): void {
    this.stopped = true;
  }
}
