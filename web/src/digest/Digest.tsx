import { useComputed, useSignal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { api } from "../api/client.ts";
import { machine } from "../fleet/machine.ts";
import { reach } from "../fleet/members.ts";
import { MachineFilter, Missing } from "../fleet/parts.tsx";
import { SkeletonLines } from "../layout/Skeleton.tsx";
import { catalog } from "../state/catalog.ts";
import { now } from "../state/clock.ts";
import { tabHidden } from "../state/settings.ts";
import { useLoaded } from "../state/useLoaded.ts";
import { Choice } from "../ui/Choice.tsx";
import { usePointing } from "../ui/usePointing.ts";
import { boardWords } from "../words/board.ts";
import { words } from "../words/index.ts";
import { Entry } from "./Entry.tsx";
import "./digest.css";

/** In hours. Zero counts from when each session was last seen. */
const SPANS = [0, 1, 8, 24] as const;
const FIRST_ENTRIES = 20;
const SOON_MS = 1000;
const WHILE_BUSY_MS = 15_000;

/** The value, changing at most once in a while. */
function useSlow<T>(value: T, milliseconds: number): T {
  const [slow, setSlow] = useState(value);
  const newest = useRef(value);
  newest.current = value;
  const behind = slow !== value;
  useEffect(() => {
    if (!behind) return;
    const timer = setTimeout(() => setSlow(newest.current), milliseconds);
    return () => clearTimeout(timer);
  }, [behind, slow, milliseconds]);
  return slow;
}

/** A digest reads events, so it follows a change of state soon, and mere work only now and then. */
function useReasons(): unknown[] {
  const states = useComputed(() =>
    catalog.sessions.value.map(({ state, unseen, collisions }) => [state, unseen, collisions.length]).join(),
  );
  const work = useComputed(() => catalog.sessions.value.reduce((last, { updated }) => Math.max(last, updated ?? 0), 0));
  return [useSlow(states.value, SOON_MS), useSlow(work.value, WHILE_BUSY_MS), tabHidden.value, reach.value];
}

/** Beside the cards, their machine filter is its own too. */
export function Digest({ withFilter }: { withFilter: boolean }) {
  const b = boardWords();
  const hours = useSignal<(typeof SPANS)[number] | null>(0);
  const [count, setCount] = useState(FIRST_ENTRIES);
  const [pointing, pointerEvents] = usePointing();
  const choices = `${hours.value} ${count} ${machine.value} ${catalog.loads.value}`;
  const { value, problem } = useLoaded(
    async () => ({
      choices,
      ...(await api.digest(hours.value ? now.peek() - hours.value * 3600 : null, count + 1, machine.peek())),
    }),
    [choices, ...useReasons()],
  );
  const held = useRef(value);
  if (!pointing || held.current?.choices !== value?.choices) held.current = value;
  const entries = held.current?.entries;
  return (
    <section class="digest" aria-label={b.part.digest}>
      <header class="row">
        <h2>{b.part.digest}</h2>
        <Choice
          label={b.countFrom}
          options={SPANS}
          chosen={hours}
          draw={(span) => (span ? b.hours(span) : b.notSeen)}
        />
      </header>
      {withFilter && <MachineFilter />}
      <Missing members={value?.missing} />
      {problem && <p class="nothing">{problem}</p>}
      {!entries && !problem && <SkeletonLines />}
      {entries?.length === 0 && <p class="nothing">{b.nothingNew}</p>}
      <div {...pointerEvents}>
        {entries?.slice(0, count).map((entry) => (
          <Entry key={entry.session.id} entry={entry} />
        ))}
      </div>
      {entries && entries.length > count && (
        <button type="button" class="button more-cards" onClick={() => setCount(count * 2)}>
          {words().showMore}
        </button>
      )}
    </section>
  );
}
