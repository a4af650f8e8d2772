import type { Feed } from "../state/feed.ts";

export function ReplayBar(_: { feed: Feed }) {
  return null;
}
