import { useLayoutEffect, useRef } from "preact/hooks";
import type { ChatEntry, Session } from "../api/types.ts";
import { hostName, shownState } from "../fleet/members.ts";
import { SkeletonLines } from "../layout/Skeleton.tsx";
import { roughlyNow } from "../state/clock.ts";
import { linkTo, sessionPath } from "../state/route.ts";
import { Draft } from "../steering/draft.ts";
import { MessageBox } from "../steering/MessageBox.tsx";
import { Problem } from "../steering/Note.tsx";
import { Spinner, StateMark } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Keeper } from "../ui/keeper.ts";
import { words } from "../words/index.ts";
import { messengerWords, placeName } from "../words/messenger.ts";
import { moment } from "../words/phrases.ts";
import { Blocks } from "./Blocks.tsx";
import { Proposal } from "./Proposal.tsx";
import { conversation, say, useKept } from "./state.ts";

/** An answer that has not come by then was lost in a restart. */
const ANSWER_SECONDS = 120;
const draft = new Draft("messenger");

export function Conversation({ hasModel }: { hasModel: boolean }) {
  const m = messengerWords();
  const talk = useKept(conversation);
  const [pane, rows] = [useRef<HTMLElement>(null), useRef<HTMLDivElement>(null)];
  const field = useRef<HTMLTextAreaElement>(null);
  const keeper = useRef<Keeper | null>(null);
  useLayoutEffect(() => {
    if (!pane.current || !rows.current) return;
    keeper.current = new Keeper(pane.current, rows.current);
    const sizes = new ResizeObserver(() => keeper.current?.changed());
    sizes.observe(pane.current);
    sizes.observe(rows.current);
    return () => sizes.disconnect();
  }, []);
  useLayoutEffect(() => keeper.current?.changed());

  const send = (text: string, sent?: () => void) =>
    draft.run(async () => {
      await say(text);
      sent?.();
      keeper.current?.follow();
    });
  const submit = () => {
    const { text, sent } = draft.take();
    if (text.trim()) void send(text.trim(), sent);
  };
  const last = talk?.entries.at(-1);
  const awaited = last?.from_person && !talk?.proposal && roughlyNow.value - last.time < ANSWER_SECONDS;
  return (
    <>
      <section
        ref={pane}
        class="messenger-scroll"
        aria-label={m.conversation}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
        tabIndex={0}
        onScroll={() => keeper.current?.scrolled()}
      >
        <div ref={rows} class="chat-entries" role="log" aria-busy={!talk}>
          {!talk && <SkeletonLines />}
          {talk && !last && <p class="nothing">{hasModel ? m.emptyWithModel : m.emptyWithWords}</p>}
          {talk?.entries.map((entry) => (
            <Entry key={`${entry.time} ${entry.from_person}`} entry={entry} />
          ))}
          {awaited && (
            <p class="row aside">
              <Spinner />
              {m.awaited}
            </p>
          )}
        </div>
      </section>
      {talk?.proposal && <Proposal key={talk.proposal.code} proposal={talk.proposal} onDone={field} />}
      <div class="composer">
        <Problem text={draft.problem.value} />
        {talk && <Current session={talk.current} />}
        <MessageBox
          draft={draft}
          label={m.message}
          placeholder={hasModel ? m.askAnything : m.typeAWord}
          takesImages={false}
          field={field}
          onSubmit={submit}
        >
          {m.shortcuts.map((word) => (
            <button key={word} type="button" class="button mono" onClick={() => send(word)}>
              {word}
            </button>
          ))}
          <button
            type="button"
            class="button primary send push"
            aria-label={m.send}
            aria-disabled={draft.empty}
            onClick={submit}
          >
            <Icon name="send" />
          </button>
        </MessageBox>
      </div>
    </>
  );
}

function Entry({ entry: { time, platform, from_person, message } }: { entry: ChatEntry }) {
  const m = messengerWords();
  const typed = message.blocks.map((block) => (block.type === "quote" ? block.markdown : "")).join("");
  return (
    <article class={from_person ? "chat-entry mine" : "chat-entry"}>
      <p class="row aside">
        <strong>{from_person ? m.you : "tailtower"}</strong>
        <span class="chip" data-tone={platform === "page" ? "plain" : "info"}>
          {placeName(platform)}
        </span>
        <time>{moment(time)}</time>
        {message.session && <a {...linkTo(sessionPath(message.session))}>{m.openSession}</a>}
      </p>
      {from_person ? <p class="chat-bubble">{typed}</p> : <Blocks blocks={message.blocks} />}
    </article>
  );
}

function Current({ session }: { session: Session | null }) {
  const m = messengerWords();
  return (
    <p class="current-session row aside">
      <span>{m.current}</span>
      {session ? (
        <a class="row" {...linkTo(sessionPath(session.id))}>
          <StateMark state={shownState(session)} />
          <strong class="ellipsis">{session.title ?? session.native_id}</strong>
          <span class="ellipsis">
            {[words().state[shownState(session)], hostName(session), session.project?.name, session.source_label]
              .filter(Boolean)
              .join(" · ")}
          </span>
        </a>
      ) : (
        <span class="ellipsis">{m.noCurrent}</span>
      )}
    </p>
  );
}
