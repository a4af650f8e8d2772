import type { Feed } from "../state/feed.ts";

const WIDTHS = [62, 84, 45, 73, 36, 58];

/** Grey lines where text is about to be. */
export function SkeletonLines() {
  return (
    <div class="skeleton" aria-hidden="true">
      {WIDTHS.map((width) => (
        <span key={width} style={{ width: `${width}%` }} />
      ))}
    </div>
  );
}

export function Skeleton({ feed }: { feed: Feed }) {
  return feed.page.value ? null : <SkeletonLines />;
}
