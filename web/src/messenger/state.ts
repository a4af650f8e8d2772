import { effect, signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { api, controlled } from "../api/client.ts";
import type { ChatConversation, ChatSettings, ChatStatus, Done, Update } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { Loader } from "../state/loader.ts";
import { type Follower, follow } from "../stream/link.ts";

/** Something of chat's that is loaded again at each `chat` update, for as long as it is on the screen. */
class Kept<T> {
  readonly held = signal<T | null>(null);
  private readonly fetch: () => Promise<T>;
  private readonly concerns: (held: T, update: Update) => boolean;

  constructor(fetch: () => Promise<T>, concerns: (held: T, update: Update) => boolean = () => false) {
    this.fetch = fetch;
    this.concerns = concerns;
  }

  start(): () => void {
    const loader = new Loader(this.fetch, (value) => {
      this.held.value = value;
    });
    const follower: Follower = {
      watched: null,
      reload: () => void loader.load(),
      apply: (update) => {
        const held = this.held.peek();
        if (update.type === "chat" || (update.type === "reset" && !update.session)) void loader.load();
        else if (held && this.concerns(held, update)) loader.loadSoon(500);
      },
    };
    const unfollow = follow(follower);
    // The stream does not announce an edit of the file that waits, nor what the command line does.
    const unwatch = effect(() => void (catalog.info.value && loader.load()));
    return () => {
      loader.stop();
      unfollow();
      unwatch();
      this.held.value = null;
    };
  }
}

export function useKept<T>(kept: Kept<T>): T | null {
  useLayoutEffect(() => kept.start(), []);
  return kept.held.value;
}

export const status = new Kept<ChatStatus>(api.chat);
export const settings = new Kept(() => controlled<ChatSettings>("chat/settings"));
export const conversation = new Kept(
  () => controlled<ChatConversation>("chat/conversation"),
  ({ current }, update) =>
    (update.type === "session" && update.session.id === current?.id) ||
    (update.type === "gone" && update.session === current?.id),
);

export const say = (text: string) => controlled<Done>("chat/messages", { text });
export const isSetUp = ({ messenger, links }: ChatStatus) => messenger || links.length > 0;
