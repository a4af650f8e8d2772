import { useEffect, useMemo } from "preact/hooks";
import type { Event } from "../api/types.ts";
import { catalog, isLive } from "../state/catalog.ts";
import type { Feed } from "../state/feed.ts";
import { REPLAY_SPEEDS, replaySpeed } from "../state/settings.ts";
import { Icon } from "../ui/Icon.tsx";
import { editorWords } from "../words/editor.ts";
import { words } from "../words/index.ts";
import { clock, exact } from "../words/numbers.ts";
import { type Player, playerOf } from "./player.ts";
import { failed } from "./touched.ts";
import "./replay.css";

/** Marks along the track are placed to one part in this many. */
const SLOTS = 200;

/** The controls of a replay. It draws nothing outside one. */
export function ReplayBar({ feed }: { feed: Feed }) {
  const t = editorWords();
  const player = playerOf(feed);
  useEffect(() => () => player.stop(), [player]);
  useEffect(() => catalog.onReload(() => player.reload()), [player]);
  if (player.problem.value)
    return (
      <p class="replay-bar row" role="alert" data-tone="danger">
        {player.problem.value}
      </p>
    );
  if (!feed.replaying.value) return null;
  const playing = player.playing.value;
  const present = feed.present.value;
  return (
    <section class="replay-bar row" aria-label={t.replay} data-tone="info">
      <span class="chip filled">{t.replay}</span>
      {player.partial.value && (
        <span class="chip" data-tone="warn" title={t.countsFromThere}>
          {t.newestEvents(exact(player.events.value.length))}
        </span>
      )}
      <button
        type="button"
        class="button"
        aria-label={playing ? t.pause : t.play}
        title={playing ? t.pause : t.play}
        onClick={() => (playing ? player.pause() : player.play())}
      >
        <Icon name={playing ? "pause" : "play"} />
      </button>
      <Track player={player} />
      <Time feed={feed} player={player} />
      <select
        aria-label={t.speed}
        value={replaySpeed.value}
        onChange={({ currentTarget }) => {
          replaySpeed.value = Number(currentTarget.value);
        }}
      >
        {REPLAY_SPEEDS.map((speed) => (
          <option key={speed} value={speed}>
            {speed}×
          </option>
        ))}
      </select>
      {present && isLive(present) && (
        <span class="chip" role="status" data-tone="warn">
          {t.meanwhile(words().state[present.state])}
        </span>
      )}
      <button
        type="button"
        class="button"
        aria-label={t.leaveReplay}
        title={t.leaveReplay}
        onClick={() => player.stop()}
      >
        <Icon name="cross" />
      </button>
    </section>
  );
}

function Time({ feed, player }: { feed: Feed; player: Player }) {
  const events = player.events.value;
  const start = events.find(({ time }) => time)?.time ?? 0;
  return (
    <span class="replay-time">
      {clock(feed.now.value - start)} / {clock((events.at(-1)?.time ?? 0) - start)}
    </span>
  );
}

function markOf(event: Event): "prompt" | "edit" | "failure" | null {
  if (event.kind === "prompt") return event.author === "system" ? null : "prompt";
  if (event.kind === "job") return event.status === "failed" ? "failure" : null;
  if (event.kind !== "result") return null;
  return failed(event) ? "failure" : event.changes.length > 0 ? "edit" : null;
}

/** Prompts, edits and failures are marked along it, each with a shape of its own. */
function Track({ player }: { player: Player }) {
  const t = editorWords();
  const events = player.events.value;
  const position = player.position.value;
  const share = (index: number) => index / Math.max(1, events.length - 1);
  const marks = useMemo(() => {
    const slots = new Map<number, string>();
    for (const [index, event] of events.entries()) {
      const kind = markOf(event);
      if (kind) slots.set(Math.round(share(index) * SLOTS), kind);
    }
    return [...slots].map(([slot, kind]) => <i key={slot} data-mark={kind} style={{ "--at": slot / SLOTS }} />);
  }, [events]);
  return (
    <div class="replay-track" style={{ "--played": share(position - 1) }}>
      {marks}
      <input
        type="range"
        min={1}
        max={events.length}
        value={position}
        aria-label={t.position}
        aria-valuetext={t.positionOf(position, events.length)}
        onInput={({ currentTarget }) => player.seek(currentTarget.valueAsNumber)}
      />
    </div>
  );
}
