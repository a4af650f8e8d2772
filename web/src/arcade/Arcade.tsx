import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { matches, motion, tabHidden } from "../state/settings.ts";
import { Icon, type IconName } from "../ui/Icon.tsx";
import { useOnScreen } from "../ui/useOnScreen.ts";
import { arcadeWords, gameWords } from "../words/arcade.ts";
import { Cabinet } from "./cabinet.ts";
import { Field } from "./Field.tsx";
import { isChord, keyDown, keyUp } from "./keyboard.ts";
import { Notice, Scores } from "./readouts.tsx";
import { shelf } from "./shelf.ts";
import { Touch } from "./Touch.tsx";
import "./arcade.css";

interface Props {
  /** Tail's, as a CSS colour. */
  colour: string;
  seed: number;
  /** An agent needs the person. Nothing runs, and nothing can be started. */
  paused: boolean;
  /** The person asked for a game, so it starts as theirs. */
  play?: boolean;
  /** Whether the game is the person's, also while it is paused. */
  onPlaying(playing: boolean): void;
  onClose(): void;
}

const touch = matches("(pointer: coarse)");
const busyElsewhere = () => document.activeElement?.closest("input, textarea, dialog, [contenteditable=true]");

/** Tail's games. Keys reach one only through the focus, so at most one hears them, and never those of a text field. */
export function Arcade({ colour, seed, paused, play, onPlaying, onClose }: Props) {
  const t = arcadeWords();
  const root = useRef<HTMLDivElement>(null);
  const stage = useRef<HTMLDivElement>(null);
  const cabinet = useMemo(() => new Cabinet(shelf, seed), []);
  const onScreen = useOnScreen(root);
  const player = cabinet.player.value;
  const match = cabinet.match.value;
  const over = cabinet.over.value;
  const theirs = player !== "tail";
  const [name, hint] = gameWords(cabinet.entry.value.name);
  const wanted = theirs ? player === "person" && !cabinet.ready.value : motion.value;

  function takeKeys() {
    if (paused) return;
    cabinet.resume();
    stage.current?.focus();
  }

  /** The focus rests on the frame, where a late press of space sets nothing off. */
  function giveKeys() {
    if (root.current?.contains(document.activeElement)) root.current.focus({ preventScroll: true });
  }

  function handBack() {
    cabinet.handBack();
    giveKeys();
  }

  useLayoutEffect(() => void cabinet.load(), []);
  useLayoutEffect(() => {
    if (!play || theirs) return;
    cabinet.handOver();
    // This code may have come late, and the person have moved on.
    if (paused || busyElsewhere()) cabinet.pause();
    else takeKeys();
  }, [play]);
  useLayoutEffect(() => {
    if (!theirs) return;
    onPlaying(true);
    return () => onPlaying(false);
  }, [theirs]);
  useLayoutEffect(() => {
    if (!paused || cabinet.player.value === "tail") return;
    cabinet.pause();
    giveKeys();
  }, [paused]);
  useLayoutEffect(() => (onScreen ? () => cabinet.pause() : undefined), [onScreen]);
  // A hidden tab draws nothing, so `onScreen` would never be seen to change.
  useLayoutEffect(() => tabHidden.subscribe((hidden) => hidden && cabinet.pause()), []);

  function onStageKey(event: KeyboardEvent) {
    if (cabinet.player.value === "person") return keyDown(cabinet, event);
    // Back from another window, the field has the focus again.
    if (cabinet.player.value !== "paused" || event.key !== " " || event.repeat || isChord(event)) return;
    event.preventDefault();
    takeKeys();
  }

  function onEscape(event: KeyboardEvent) {
    const mine = cabinet.player.value !== "tail";
    // Held down, it is still the first Esc.
    if (event.key !== "Escape" || event.isComposing || isChord(event) || !(mine || event.repeat)) return;
    event.preventDefault();
    event.stopPropagation();
    if (mine) handBack();
  }

  return (
    // biome-ignore lint/a11y/useSemanticElements: it is no form
    <div
      ref={root}
      class="arcade"
      role="group"
      aria-label={t.arcade}
      tabIndex={-1}
      data-game={cabinet.entry.value.name}
      data-player={player}
      style={{ "--player": colour }}
      onKeyDown={onEscape}
      // A click on the frame or its buttons leaves the focus on the field.
      onMouseDown={(event) =>
        player === "person" && !(event.target instanceof HTMLInputElement) && event.preventDefault()
      }
    >
      <div class="arcade-bar row">
        <span class="ellipsis">
          <b>{name}</b>
          {!theirs && over && <span class="aside">{t.tailOver[over]}</span>}
        </span>
        <button
          type="button"
          class="button push arcade-play"
          disabled={paused && !theirs}
          onClick={theirs ? handBack : takeKeys}
        >
          <Icon name={theirs ? "square" : "play"} />
          {theirs ? t.handBack : t.play}
        </button>
        <Tool icon="next" label={t.next} onClick={() => cabinet.next()} />
        <Tool icon="cross" label={t.close} onClick={onClose} />
      </div>
      <div class="arcade-screen">
        <div
          ref={stage}
          class="arcade-stage"
          role="application"
          aria-label={theirs ? t.youPlay(name, hint) : t.tailPlays(name)}
          tabIndex={-1}
          onKeyDown={onStageKey}
          onKeyUp={(event) => keyUp(cabinet, event)}
          onFocusOut={(event) => event.currentTarget.contains(event.relatedTarget as Node | null) || cabinet.pause()}
        >
          <Field cabinet={cabinet} colour={colour} running={wanted && match !== null && onScreen && !paused} />
          {touch.value && theirs && <Touch cabinet={cabinet} />}
        </div>
        <Notice cabinet={cabinet} needed={paused} onResume={takeKeys} />
      </div>
      <Scores cabinet={cabinet} />
      {theirs && (
        <p class="arcade-hint">
          {hint}
          {!touch.value && <span>{match?.game.takesText ? t.leaveText : t.leave}</span>}
        </p>
      )}
    </div>
  );
}

function Tool({ icon, label, onClick }: { icon: IconName; label: string; onClick(): void }) {
  return (
    <button type="button" class="button" title={label} aria-label={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
