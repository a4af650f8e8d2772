import { type ComponentChildren, h } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, messageOf } from "../api/client.ts";
import type { EndReason, TurnSummary } from "../api/types.ts";
import { costWords, totalTokens } from "../session/spend.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { LineCounts } from "../ui/badges.tsx";
import { useOnScreen } from "../ui/useOnScreen.ts";
import { words } from "../words/index.ts";
import { compact } from "../words/numbers.ts";
import { paneWords } from "../words/panes.ts";
import { duration, relativeTo } from "../words/phrases.ts";

const LEAST_GAP_MS = 2000;
const MOST_FILES = 6;
const TONES = { completed: "plain", failed: "danger", interrupted: "warn", cut: "warn" } as const;

interface Props {
  feed: Feed;
  /** Any event of the turn. */
  seq: number;
  /** The summary is asked for again when this changes. */
  version: number;
  reason: EndReason | null;
}

/** The server sums a turn up, since most of it may be older than the events at hand. It is asked only when seen. */
export function TurnCard({ feed, seq, version, reason }: Props) {
  const p = paneWords();
  const card = useRef<HTMLDivElement>(null);
  const onScreen = useOnScreen(card);
  const [answer, setAnswer] = useState<TurnSummary | string | null>(null);
  const asked = useRef({ version: -1, at: 0 });
  useEffect(() => {
    const id = feed.watched;
    if (!onScreen || !id || asked.current.version === version) return;
    const ask = () => {
      const mine = { version, at: Date.now() };
      asked.current = mine;
      const answered = api.turn(id, seq).catch((error) => {
        mine.version = -1;
        return messageOf(error);
      });
      void answered.then((summary) => asked.current === mine && setAnswer(summary));
    };
    const timer = setTimeout(ask, Math.max(0, asked.current.at + LEAST_GAP_MS - Date.now()));
    return () => clearTimeout(timer);
  }, [feed, seq, version, onScreen]);

  const summary = typeof answer === "string" ? null : answer;
  const changes = summary && { since: summary.first_seq, before: summary.last_seq + 1 };
  return (
    <div class="turn-card" ref={card} data-tone={reason ? TONES[reason] : "plain"} aria-busy={!answer}>
      <div class="row">
        <span class="label toned">{reason ? words().turnEnd[reason] : p.turnSoFar}</span>
        {changes && summary.files.length > 0 && (
          <button type="button" class="more push" onClick={() => focusOf(feed).showChanges(changes)}>
            {p.showChanges}
          </button>
        )}
      </div>
      {summary && <Sums feed={feed} summary={summary} />}
      {typeof answer === "string" && <p class="aside">{p.noSummary + words().colon + answer}</p>}
    </div>
  );
}

function Sums({ feed, summary }: { feed: Feed; summary: TurnSummary }) {
  const [t, p] = [words(), paneWords()];
  const { models, actions, files, failures, tokens } = summary;
  const names = files.slice(0, MOST_FILES).map((path) => relativeTo(feed.cwd.value, path));
  if (files.length > MOST_FILES) names.push(p.moreFiles(files.length - MOST_FILES));
  const copied = summary.first_seq < feed.ownFrom.value && !tokens;
  const tools = actions.map(({ action, calls }) => `${t.action[action]} ${calls}`);
  // A line breaks between parts rather than inside one.
  const list = (parts: string[], mark: string) =>
    parts.length ? parts.map((part, place) => [place > 0 && `${mark} `, h("span", { class: "part" }, part)]) : p.none;
  const sum = (name: string, value: ComponentChildren, wide = false) => (
    <div class={wide ? "wide" : undefined}>
      <dt>{name}</dt> <dd>{value}</dd>
    </div>
  );
  return (
    <dl>
      {sum(t.model, models.join(", ") || "–", true)}
      {sum(p.tools, list(tools, " ·"), true)}
      {sum(p.files, [list(names, ","), " ", <LineCounts key="counts" changes={[summary]} />], true)}
      {sum(p.failures, <span class={failures ? "removed" : undefined}>{failures}</span>)}
      {sum(t.tokens, tokens ? compact(totalTokens(tokens)) : copied ? p.paidElsewhere : t.noData)}
      {sum(t.cost, costWords(summary.cost_usd, summary.unpriced_tokens))}
      {sum(p.time, duration(summary.seconds))}
    </dl>
  );
}
