import { signal, useComputed, useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Session } from "../api/types.ts";
import { hasAlert } from "../requests/Alerts.tsx";
import { useFocusHandedUp } from "../requests/focus.ts";
import { now } from "../state/clock.ts";
import { motion } from "../state/settings.ts";
import { lazy } from "../ui/lazy.tsx";
import { useOnScreen } from "../ui/useOnScreen.ts";
import { tailWords } from "../words/tail.ts";
import { type Companion, waiting } from "./companion.ts";
import { BORED_SECONDS, isFresh, waitsOnModel } from "./mood.ts";
import "./pastime.css";

const Arcade = lazy(async () => (await import("../arcade/Arcade.tsx")).Arcade);

/** How many Tails may play by themselves at once. */
const MOST_GAMES = 2;
const LEAST_REM = { width: 17, height: 12.75 };

/** The bored Tails that have room, in the order in which they came. */
const queue = signal<readonly Companion[]>([]);

interface Props {
  tail: Companion;
  colour: string;
  /** A person chose what is shown there. */
  pinned?: boolean;
}

/** Decides whether there is a game in the element that holds it. */
export function Pastime({ tail, colour, pinned = false }: Props) {
  const room = useRef<HTMLDivElement>(null);
  const fits = useRoom(room);
  const onScreen = useOnScreen(room);
  /** The think in which a person closed the game. */
  const closedIn = useSignal<number | null | undefined>(undefined);
  const bored = useComputed(() => {
    const session = tail.feed.present.value;
    if (!session || !motion.value || tail.feed.replaying.value || tail.reading.value || hasAlert(session)) return false;
    if (!waitsOnModel(session) || closedIn.value === tail.thought.value.since) return false;
    // A game that is on stays, paused, while Tail calls for another agent.
    if (tail.mood.value === "calling") return tail.showsGame.peek();
    return tail.mood.value === "thinking" && tail.thinkingFor.value >= BORED_SECONDS;
  }).value;
  const wants = bored && fits && onScreen && !pinned;
  useLayoutEffect(() => {
    if (!wants) return;
    queue.value = [...queue.peek(), tail];
    return () => {
      queue.value = queue.peek().filter((other) => other !== tail);
    };
  }, [tail, wants]);
  const hasTurn = useComputed(() => queue.value.slice(0, MOST_GAMES).includes(tail)).value;
  const close = () => {
    closedIn.value = tail.thought.peek().since;
    tail.game.value = null;
  };
  return (
    <>
      <div ref={room} class="tail-room" />
      {(tail.game.value || (wants && hasTurn)) && <Game tail={tail} colour={colour} close={close} />}
    </>
  );
}

const waitOf = ({ id, attention }: Session) => `${id} ${attention?.request ?? attention?.since}`;

function Game({ tail, colour, close }: Props & { close: () => void }) {
  const t = tailWords();
  const seed = useMemo(() => Math.floor(Math.random() * 2 ** 31), []);
  const asked = tail.game.value === "asked";
  // The waits that do not pause it: those that a person waved aside, or that were old when Tail began by itself.
  const [known, setKnown] = useState(() =>
    asked ? [] : waiting.value.filter((session) => !isFresh(session, now.peek())).map(waitOf),
  );
  const own = tail.feed.present.value;
  const ownWaits = own?.state === "needs_you";
  const waits = ownWaits ? [own, ...waiting.value] : waiting.value;
  const needed = waits.find((session) => !known.includes(waitOf(session)));
  useLayoutEffect(() => {
    tail.showsGame.value = true;
    return () => {
      tail.showsGame.value = false;
    };
  }, [tail]);
  const frame = useFocusHandedUp();
  // A game that steps aside for its own agent's request leaves the focus to the pane.
  useLayoutEffect(() => {
    const game = frame.current;
    if (!game?.contains(document.activeElement) || game.offsetHeight) return;
    game.closest("article")?.focus({ preventScroll: true });
  }, [ownWaits]);
  const onPlaying = (playing: boolean) => {
    if (playing) tail.game.value ??= "taken";
    else if (tail.game.peek() === "taken") tail.game.value = null;
    else tail.game.value &&= "kept";
  };
  return (
    <div ref={frame} class="tail-game" data-held={tail.game.value ?? undefined} data-aside={ownWaits || undefined}>
      <div class="tail-cabinet">
        {needed && (
          <div class="tail-pause row" data-tone="warn">
            <button type="button" class="button" onClick={(event) => tail.leadTo(needed, event.currentTarget)}>
              {t.seeWho}
            </button>
            <button type="button" class="button push" onClick={() => setKnown(waits.map(waitOf))}>
              {t.playOn}
            </button>
          </div>
        )}
        <Arcade
          colour={colour}
          seed={seed}
          paused={Boolean(needed)}
          play={asked}
          onPlaying={onPlaying}
          onClose={close}
        />
      </div>
    </div>
  );
}

function useRoom(room: RefObject<Element | null>): boolean {
  const [fits, setFits] = useState(false);
  useEffect(() => {
    const observer = new ResizeObserver((changes) => {
      const { width = 0, height = 0 } = changes.at(-1)?.contentRect ?? {};
      const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
      setFits(width / rem >= LEAST_REM.width && height / rem >= LEAST_REM.height);
    });
    if (room.current) observer.observe(room.current);
    return () => observer.disconnect();
  }, [room]);
  return fits;
}
