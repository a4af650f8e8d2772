import { createParser } from "eventsource-parser";
import type { Update } from "../api/types.ts";

/** What a tab wants to hear. Null takes its leave. `afresh` says that the stream may have died unnoticed. */
export type Wish = { token: string; sessions: string[]; afresh: boolean } | null;

export type Message =
  | Update
  /** The stream is broken or silent. It is being opened again. */
  | { type: "down" }
  /** From here on the tab hears every change to these, so this is the moment to load them. */
  | { type: "sync"; list: boolean; sessions: string[] };

export type Tab = (message: Message) => void;

interface Listener {
  sessions: string[];
  synced: Set<string> | null;
}

const HELLO_MS = 3000;
/** Two missed heartbeats, and a little. */
export const SILENCE_MS = 12_000;
const RETRY_MS = [100, 500, 1000, 2000];

/** One event stream for any number of tabs: a browser allows only six connections to a host. */
export class Hub {
  private readonly tabs = new Map<Tab, Listener>();
  private token = "";
  private sessions: string[] = [];
  private greeted = false;
  private lastId: string | undefined;
  private failures = 0;
  private connection: AbortController | null = null;
  private timer: ReturnType<typeof setTimeout> | undefined;

  hear(tab: Tab, wish: Wish): void {
    if (wish) {
      const before = this.tabs.get(tab)?.synced;
      const synced = before ? new Set(wish.sessions.filter((id) => before.has(id))) : null;
      this.tabs.set(tab, { sessions: wish.sessions, synced });
    } else {
      this.tabs.delete(tab);
    }
    const token = wish?.token ?? this.token;
    const sessions = [...new Set([...this.tabs.values()].flatMap((listener) => listener.sessions))].sort();
    if (!this.tabs.size) {
      this.close();
      this.lastId = undefined;
    } else if (wish?.afresh || !this.connection || token !== this.token || String(sessions) !== String(this.sessions)) {
      this.token = token;
      this.sessions = sessions;
      void this.open();
    } else if (this.greeted) {
      this.sync();
    }
  }

  private close(): void {
    clearTimeout(this.timer);
    this.connection?.abort();
    this.connection = null;
    this.greeted = false;
  }

  private async open(): Promise<void> {
    this.close();
    const connection = new AbortController();
    this.connection = connection;
    this.expectWithin(HELLO_MS);
    // However it ends, the answer is the same: tabs poll, which also tells them why, and the stream is tried again.
    await this.read(connection.signal).catch(() => {});
    if (this.connection === connection) this.retry();
  }

  private async read(signal: AbortSignal): Promise<void> {
    const query = new URLSearchParams(this.sessions.map((id) => ["session", id]));
    const headers = { Authorization: `Bearer ${this.token}`, ...(this.lastId && { "Last-Event-ID": this.lastId }) };
    const response = await fetch(`/api/stream?${query}`, { headers, signal, cache: "no-store" });
    if (!response.ok || !response.body) {
      this.lastId = undefined;
      return;
    }
    const parser = createParser({
      onEvent: ({ id, data }) => {
        this.lastId = id ?? this.lastId;
        this.deliver(JSON.parse(data));
      },
    });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done && !signal.aborted; chunk = await reader.read()) {
      this.expectWithin(SILENCE_MS);
      parser.feed(chunk.value);
    }
  }

  private expectWithin(milliseconds: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry(), milliseconds);
  }

  private retry(): void {
    // Tabs poll from here on. What the server would replay is older than what they have by then.
    if (!this.greeted) this.lastId = undefined;
    this.close();
    for (const tab of this.tabs.keys()) tab({ type: "down" });
    this.timer = setTimeout(() => this.open(), RETRY_MS[this.failures++] ?? RETRY_MS.at(-1));
  }

  private deliver(update: Update): void {
    if (update.type === "hello") {
      this.greeted = true;
      this.failures = 0;
      if (!update.resumed) for (const listener of this.tabs.values()) listener.synced = null;
      this.sync();
      return;
    }
    const only = update.type === "event" || update.type === "job_output" ? update.session : null;
    for (const [tab, { sessions }] of this.tabs) {
      if (!only || sessions.includes(only)) tab(update);
    }
  }

  private sync(): void {
    for (const [tab, listener] of this.tabs) {
      const { sessions, synced } = listener;
      listener.synced = new Set(sessions);
      tab({ type: "sync", list: !synced, sessions: sessions.filter((id) => !synced?.has(id)) });
    }
  }
}
