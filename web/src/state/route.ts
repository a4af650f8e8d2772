import { computed, signal } from "@preact/signals";

const path = signal(location.pathname);

addEventListener("popstate", () => {
  path.value = location.pathname;
});

/** The id, nickname or prefix in the address, if it names a session. */
export const routedSession = computed(() => {
  const ref = /^\/sessions\/([^/]+)/.exec(path.value)?.[1];
  if (!ref) return null;
  try {
    return decodeURIComponent(ref);
  } catch {
    return ref;
  }
});

const VIEWS = ["board", "inbox", "wall", "messenger"] as const;
export type ViewName = (typeof VIEWS)[number];
export const routedPath = computed(() => path.value.replace(/\/$/, ""));
/** The view of many agents that the address names, if any. */
export const routedView = computed(() => VIEWS.find((view) => path.value.split("/")[1] === view) ?? null);

let cameFrom = "/";

/** Goes to a view, or from it back to where one was. */
export function toggleView(view: ViewName): void {
  const there = routedView.peek() === view;
  if (!there) cameFrom = path.peek();
  navigate(there ? cameFrom : `/${view}`);
}

export const sessionPath = (id: string) => `/sessions/${encodeURIComponent(id).replaceAll("%3A", ":")}`;

export function navigate(to: string): void {
  if (to !== location.pathname) history.pushState(null, "", to);
  path.value = to;
}

/** The attributes of a link within the page. A click with a modifier is left to the browser. */
export function linkTo(href: string) {
  const onClick = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(href);
  };
  return { href, onClick };
}
