import { useComputed } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { motion } from "../state/settings.ts";
import { Icon } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { clock } from "../words/numbers.ts";
import { tailWords } from "../words/tail.ts";
import type { Companion } from "./companion.ts";
import { SILENT_SECONDS } from "./mood.ts";
import "./bubble.css";

const NONSENSE_SECONDS = 5;
/** On the wall, a bubble for every short think would keep the panes jumping. */
const WALL_SECONDS = 5;
const OFFER_MS = 5000;

/** What Tail thinks or says, if anything. */
export function Bubble({ tail }: { tail: Companion }) {
  const kind = useComputed(() => {
    const mood = tail.mood.value;
    if (mood === "calling") return tail.alone.value && !tail.showsGame.value && "call";
    if (mood === "stalled") return "stalled";
    if (tail.thinkingFor.value >= (tail.alone.value ? SILENT_SECONDS : WALL_SECONDS)) return "thought";
    return tail.offering.value && !tail.showsGame.value && "offer";
  }).value;
  const bubble = useRef<HTMLDivElement>(null);
  const offering = tail.offering.value;
  useEffect(() => {
    if (!offering) return;
    const timer = setInterval(() => {
      tail.offering.value = bubble.current?.matches(":hover, :focus-within") ?? false;
    }, OFFER_MS);
    return () => clearInterval(timer);
  }, [tail, offering]);
  if (!kind) return null;
  return (
    <div class="tail-says">
      <div ref={bubble} class="tail-bubble" data-kind={kind}>
        {kind === "call" ? (
          <Call tail={tail} />
        ) : kind === "offer" ? (
          <Offer tail={tail} />
        ) : (
          <Thought tail={tail} stalled={kind === "stalled"} />
        )}
      </div>
    </div>
  );
}

function Call({ tail }: { tail: Companion }) {
  const t = tailWords();
  const needed = tail.needed.value;
  if (!needed) return null;
  return (
    <button type="button" class="row" onClick={({ currentTarget }) => tail.leadTo(needed, currentTarget)}>
      <span class="ellipsis">
        {needed.id === tail.feed.id.value ? t.callHere : t.callFor(needed.title ?? words().untitled)}
      </span>
    </button>
  );
}

function Offer({ tail }: { tail: Companion }) {
  const t = tailWords();
  return (
    <div class="row">
      <span class="ellipsis">{tail.reaction.value?.kind === "dizzy" ? t.dizzy : t.purr}</span>
      <AskForGame tail={tail} worded />
    </div>
  );
}

function Thought({ tail, stalled }: { tail: Companion; stalled: boolean }) {
  const t = tailWords();
  const seconds = Math.floor(tail.thinkingFor.value);
  const { line } = tail.thought.value;
  const first = useMemo(() => Math.floor(Math.random() * t.nonsense.length), []);
  const moves = motion.value;
  const nonsense = t.nonsense[(first + (moves ? Math.floor(seconds / NONSENSE_SECONDS) : 0)) % t.nonsense.length];
  // It makes itself small for someone who reads.
  const brief = tail.reading.value;
  return (
    <>
      <div class="row">
        {stalled ? (
          <strong>{t.stalled}</strong>
        ) : (
          <span class="tail-dots" data-up={moves ? seconds % 3 : undefined}>
            <i />
            <i />
            <i />
          </span>
        )}
        <span class="tail-clock">{clock(seconds)}</span>
        {!brief && !stalled && <span class="tail-nonsense ellipsis">{nonsense}</span>}
        {!tail.showsGame.value && <AskForGame tail={tail} />}
      </div>
      {line && !brief && <p class="tail-line ellipsis">{line}</p>}
    </>
  );
}

function AskForGame({ tail, worded = false }: { tail: Companion; worded?: boolean }) {
  const { game } = tailWords();
  return (
    <button type="button" class="button push" title={game} aria-label={game} onClick={() => tail.askForGame()}>
      <Icon name="play" />
      {worded && game}
    </button>
  );
}
