import { useComputed } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { motion } from "../state/settings.ts";
import { tailWords } from "../words/tail.ts";
import type { Companion } from "./companion.ts";
import { Figure } from "./Figure.tsx";
import { blink, followPointer } from "./onlookers.ts";
import "./figure.css";
import "./moves.css";

export function Tail({ tail }: { tail: Companion }) {
  const t = tailWords();
  const button = useRef<HTMLButtonElement>(null);
  const mood = tail.mood.value;
  const reaction = tail.feed.state.value === "needs_you" ? null : tail.reaction.value;
  const pose = reaction?.kind ?? mood;
  const lively = motion.value && mood !== "dozing" && mood !== "stalled";
  const glance = useComputed(() => (tail.showsGame.value ? "game" : tail.feed.session.value?.activity)).value;
  useLayoutEffect(() => tail.start(), [tail]);
  useEffect(() => (button.current ? followPointer(button.current, tail) : undefined), [tail]);
  useEffect(() => (button.current && lively ? blink(button.current) : undefined), [lively]);
  const label = mood === "calling" ? t.lead : t.pet;
  return (
    <button
      ref={button}
      type="button"
      class="tail"
      data-pose={pose}
      data-glance={glance}
      title={label}
      aria-label={label}
      onFocus={() => tail.attend()}
      onClick={({ currentTarget }) => {
        const needed = tail.needed.peek();
        if (needed) tail.leadTo(needed, currentTarget);
        else tail.pet();
      }}
    >
      {/* A new key starts the animations again. */}
      <Figure key={reaction ?? mood} pose={pose} />
    </button>
  );
}
