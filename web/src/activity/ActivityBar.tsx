import { Facts } from "../session/Facts.tsx";
import type { Feed } from "../state/feed.ts";

export function ActivityBar({ feed }: { feed: Feed }) {
  const session = feed.session.value;
  return <footer class="activity-bar">{session && <Facts session={session} />}</footer>;
}
