import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../ui/Icon.tsx";
import { requestWords } from "../words/requests.ts";

const SLACK_PX = 6;
/** What “More below” may cover. */
const UNDER_BUTTON_PX = 32;
/** With its other arguments, one of which may switch a sandbox off. */
const COMMAND = ".asked-command, .asked-command ~ .argument";
const PAGE = 0.8;

type Props = { children: ComponentChildren; name?: string; onUnread?: (unread: boolean) => void };

/** The part of a card that scrolls. It says when more lies below, and whether a command's end has been in view. */
export function Body({ children, name, onUnread }: Props) {
  const r = requestWords();
  const pane = useRef<HTMLDivElement>(null);
  const read = useRef(false);
  const [scrolls, setScrolls] = useState(false);
  const [more, setMore] = useState(false);
  const measure = () => {
    // A card that is hidden has no height, and all of it would seem to be in view.
    if (!pane.current?.clientHeight) return;
    const { scrollHeight, scrollTop, clientHeight } = pane.current;
    const end = [...pane.current.querySelectorAll(COMMAND)].at(-1)?.getBoundingClientRect().bottom;
    const below = scrollHeight - scrollTop > clientHeight + SLACK_PX;
    const inView = pane.current.getBoundingClientRect().bottom - UNDER_BUTTON_PX;
    read.current ||= end !== undefined && (!below || end <= inView);
    onUnread?.(end !== undefined && !read.current);
    setScrolls(scrollHeight > clientHeight + SLACK_PX);
    setMore(below);
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    for (const box of [pane.current, pane.current?.firstElementChild]) if (box) observer.observe(box);
    return () => observer.disconnect();
  }, []);
  const pageDown = () => pane.current?.scrollBy(0, pane.current.clientHeight * PAGE);
  return (
    <div class="request-body">
      <div
        ref={pane}
        class="request-scroll"
        onScroll={measure}
        {...(scrolls && { tabIndex: 0, role: "group", "aria-label": name ?? r.whatIsAsked })}
      >
        <div>{children}</div>
      </div>
      {more && (
        <button type="button" class="button more-below" tabIndex={-1} onClick={pageDown}>
          <Icon name="down" />
          {r.moreBelow}
        </button>
      )}
    </div>
  );
}
