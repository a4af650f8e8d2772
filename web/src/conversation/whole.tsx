import type { ComponentChildren } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { api, messageOf } from "../api/client.ts";
import type { Event } from "../api/types.ts";
import type { Feed } from "../state/feed.ts";
import { words } from "../words/index.ts";
import { Unfolded } from "./Fold.tsx";

/** The event, and for a clipped one a button that swaps it for the whole of it. */
export function useWhole<E extends Event | undefined>(feed: Feed, event: E): [E, ComponentChildren] {
  const [wanted, setWanted] = useState(useContext(Unfolded));
  const [whole, setWhole] = useState<E | null>(null);
  const [problem, setProblem] = useState<string | null>(null);
  useEffect(() => {
    if (!wanted || !event?.clipped || !feed.watched) return;
    setProblem(null);
    api.wholeEvent(feed.watched, event).then(setWhole, (error) => {
      setProblem(messageOf(error));
      setWanted(false);
    });
  }, [wanted, event, feed]);
  const button = event?.clipped && (
    <button type="button" class="more" onClick={() => setWanted(!wanted)}>
      {wanted ? words().showLess : words().showAll}
      {problem && ` (${problem})`}
    </button>
  );
  // The row may have gone on to another event, or to a version of this one that is whole as it is.
  const applies = wanted && event?.clipped && whole?.seq === event.seq;
  return [applies ? whole : event, button];
}
