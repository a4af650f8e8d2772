import { untracked } from "@preact/signals";
import type { Feed } from "./feed.ts";

/** One for each feed, made when first asked for and dropped with the feed. */
export function perFeed<T>(make: (feed: Feed) => T): (feed: Feed) => T {
  const made = new WeakMap<Feed, T>();
  return (feed) => {
    const one = made.get(feed) ?? untracked(() => make(feed));
    made.set(feed, one);
    return one;
  };
}
