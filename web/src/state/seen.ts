import { computed, effect } from "@preact/signals";
import { api } from "../api/client.ts";
import type { Feed } from "./feed.ts";
import { tabHidden } from "./settings.ts";

const WHILE_BUSY_MS = 3000;

/** Tells the server that a person has seen a session, for as long as it is open in a visible tab. */
export function markWhileVisible(feed: Feed): () => void {
  const news = computed(() => {
    const session = feed.present.value;
    if (!session || tabHidden.value || feed.away.value) return null;
    return session.unseen ? "ending" : (session.updated ?? 0) > (session.seen_until ?? 0) ? "work" : null;
  });
  let told = 0;
  return effect(() => {
    const id = feed.id.value;
    if (!id || !news.value) return;
    const tell = () => {
      told = Date.now();
      // The server's answer on the stream ends this. Without one, it is told again.
      api.markSeen([id]).catch(() => {});
      timer = setTimeout(tell, WHILE_BUSY_MS);
    };
    let timer = setTimeout(tell, news.value === "ending" ? 0 : told + WHILE_BUSY_MS - Date.now());
    return () => clearTimeout(timer);
  });
}
