import type { Notice, Prompt, Reply, Thinking, Todos, Usage } from "../api/types.ts";
import { costWords, totalTokens } from "../session/spend.ts";
import type { Feed } from "../state/feed.ts";
import { Icon } from "../ui/Icon.tsx";
import { Markdown } from "../ui/Markdown.tsx";
import { Terminal } from "../ui/Terminal.tsx";
import { words } from "../words/index.ts";
import { compact } from "../words/numbers.ts";
import { paneWords } from "../words/panes.ts";
import { moment } from "../words/phrases.ts";
import { Fold } from "./Fold.tsx";
import { useWhole } from "./whole.tsx";

const TODO_ICONS = { pending: "ring", in_progress: "half", completed: "check" } as const;
const AUTHOR_TONES = { person: "good", agent: "info", system: "plain" } as const;

export function PromptRow({ feed, prompt }: { feed: Feed; prompt: Prompt }) {
  const t = words();
  const [{ text, author, queued, images, time }, more] = useWhole(feed, prompt);
  const notes = [images > 0 && t.images(images), queued && t.typedDuringTurn, time > 0 && moment(time)];
  return (
    <div class="prompt" data-tone={AUTHOR_TONES[author]}>
      <div class="row">
        <span class="label toned">{t.author[author]}</span>
        <span class="aside push">{notes.filter(Boolean).join(" · ")}</span>
      </div>
      <p class="as-written">{text}</p>
      {more}
    </div>
  );
}

/** What follows the last event: prompts that wait their turn, or why there is nothing. */
export function Ending({ feed, empty }: { feed: Feed; empty: boolean }) {
  const t = words();
  return (
    <>
      {feed.session.value?.queued.map((text, place) => (
        <div key={place} class="entry" data-kind="prompt">
          <div class="prompt queued" data-tone="plain">
            <div class="label">{t.queued}</div>
            <p class="as-written">{text}</p>
          </div>
        </div>
      ))}
      {empty && <p class="nothing">{feed.page.value ? t.nothingSaid : t.loading}</p>}
    </>
  );
}

export function UsageRow({ usage: { model, tokens, side, inherited, cost_usd } }: { usage: Usage }) {
  const p = paneWords();
  const total = totalTokens(tokens);
  const cost = inherited ? p.paidElsewhere : costWords(cost_usd, cost_usd === null ? total : 0);
  const parts = [p.inOut(compact(total - tokens.output), compact(tokens.output)), cost, side && p.sideRequest, model];
  const text = parts.filter(Boolean).join(" · ");
  return (
    <div class="fold-line row" title={text}>
      <Icon name="other" />
      <span class="verb">{p.usage}</span>
      <span class="gist ellipsis">{text}</span>
    </div>
  );
}

export function ReplyRow({ feed, reply }: { feed: Feed; reply: Reply }) {
  const [{ text, cut }, more] = useWhole(feed, reply);
  return (
    <>
      <Markdown text={text} />
      {more}
      {cut && (
        <span class="chip" data-tone="warn">
          {words().cutReply}
        </span>
      )}
    </>
  );
}

export function FoldedText({ feed, event }: { feed: Feed; event: Thinking | Notice }) {
  const [{ text, kind }, more] = useWhole(feed, event);
  const line = (
    <>
      <Icon name={kind === "thinking" ? "thinking" : "other"} />
      <span class="verb">{kind === "thinking" ? words().thinking : words().author.system}</span>
      <span class="gist ellipsis">{event.text.slice(0, 200).replace(/^\*\*(.+?)\*\*/, "$1")}</span>
    </>
  );
  return (
    <Fold line={line}>
      {kind === "thinking" ? <Markdown text={text} /> : <Terminal text={text} />}
      {more}
    </Fold>
  );
}

export function TodoRow({ todos: { items } }: { todos: Todos }) {
  const t = words();
  const line = (
    <>
      <Icon name="todo" />
      <span class="verb">{t.todos}</span>
      <span class="gist ellipsis">{items.find(({ status }) => status === "in_progress")?.text}</span>
      <span class="outcome push">
        {items.filter(({ status }) => status === "completed").length}/{items.length}
      </span>
    </>
  );
  return (
    <Fold line={line}>
      <ul class="todos">
        {items.map(({ text, status }, place) => (
          <li key={place} class="row" data-status={status}>
            <Icon name={TODO_ICONS[status]} />
            {text}
            <span class="unseen">{t.todoStatus[status]}</span>
          </li>
        ))}
      </ul>
    </Fold>
  );
}
