import type { Feed } from "../state/feed.ts";
import { Icon } from "../ui/Icon.tsx";
import { fleetWords } from "../words/fleet.ts";
import { memberOf, unreachableWords } from "./members.ts";

/** Over the page of a session whose machine does not answer. */
export function Stale({ feed }: { feed: Feed }) {
  const f = fleetWords();
  const session = feed.present.value;
  if (!session || !feed.away.value) return null;
  return (
    <p class="notice stale-session row toned" data-tone="warn" role="status">
      <Icon name="unplugged" />
      <span>
        <strong>{`${session.host} · ${unreachableWords(memberOf(session))}`}</strong>{" "}
        {feed.page.value ? f.stale : f.notLoaded}
      </span>
    </p>
  );
}
