import { useLayoutEffect } from "preact/hooks";
import type { Feed } from "../state/feed.ts";
import { showTail } from "../state/settings.ts";
import { Bubble } from "./Bubble.tsx";
import { companionOf } from "./companion.ts";
import { Pastime } from "./Pastime.tsx";
import { Tail } from "./Tail.tsx";
import "./places.css";

/** Tail in the corner of a session's editor. */
export function Corner({ feed }: { feed: Feed }) {
  const tail = companionOf(feed);
  useLayoutEffect(() => {
    tail.alone.value = true;
  }, [tail]);
  if (!showTail.value || !feed.id.value) return null;
  return (
    <div class="tail-corner">
      <Tail tail={tail} />
      <Bubble tail={tail} />
      <Pastime tail={tail} colour="var(--accent)" />
    </div>
  );
}
