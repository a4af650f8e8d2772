import type { Feed } from "../state/feed.ts";

export function ReplayButton(_: { feed: Feed }) {
  return null;
}
