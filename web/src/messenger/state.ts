import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { api, controlled } from "../api/client.ts";
import type { ChatConversation, ChatSettings, ChatStatus, Done, Update } from "../api/types.ts";
import { Loader } from "../state/loader.ts";
import { follow } from "../stream/link.ts";

/** Something of chat's that is loaded again at each `chat` update, for as long as it is on the screen. */
class Kept<T> {
  readonly held = signal<T | null>(null);
  private readonly fetch: () => Promise<T>;
  private readonly amend: (held: T, update: Update) => T;
  private loader: Loader<T> | null = null;

  constructor(fetch: () => Promise<T>, amend: (held: T, update: Update) => T = (held) => held) {
    this.fetch = fetch;
    this.amend = amend;
  }

  reload = (): void => void this.loader?.load();

  start(): () => void {
    const loader = new Loader(this.fetch, (value, heard) => {
      this.held.value = heard.reduce(this.amend, value);
    });
    const apply = (update: Update) => {
      const held = this.held.peek();
      loader.note(update);
      if (update.type === "chat" || (update.type === "reset" && !update.session)) this.reload();
      else if (held) this.held.value = this.amend(held, update);
    };
    const unfollow = follow({ watched: null, reload: this.reload, apply });
    this.loader = loader;
    this.reload();
    return () => {
      loader.stop();
      unfollow();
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
  (held, update) => {
    if (update.type === "session" && update.session.id === held.current?.id)
      return { ...held, current: update.session };
    return update.type === "gone" && update.session === held.current?.id ? { ...held, current: null } : held;
  },
);

export const say = (text: string) => controlled<Done>("chat/messages", { text });
export const isSetUp = ({ messenger, links }: ChatStatus) => messenger || links.length > 0;
