/** Shell commands fall, and each must be typed before it lands. */
import { COMMANDS } from "../commands.ts";
import { drawTail } from "../figures.ts";
import {
  type Game,
  HEIGHT,
  type Input,
  NO_INPUT,
  OPENING,
  type Pen,
  type Random,
  type Standing,
  TICKS_PER_SECOND,
  WIDTH,
} from "../game.ts";
import { between, pick, seeded } from "../random.ts";
import { burst, drawSparks, drift, type Spark } from "../sparks.ts";

/** `done` counts the letters typed. The command that has any is the one locked on to. */
type Command = { text: string; x: number; y: number; done: number };

export interface State extends Standing {
  lives: number;
  ticks: number;
  /** The lowest comes first. */
  falling: Command[];
  nextAt: number;
  cleared: number;
  streak: number;
  lastKey: { at: number; right: boolean; x: number; y: number };
  sparks: Spark[];
}

export const FLOOR = 156;
export const PER_LEVEL = 8;
const SIZE = 12;
const LETTER = 0.6 * SIZE;
const LINE = 17;
const PROMPT_Y = (FLOOR + HEIGHT) / 2;
const STREAK_STEP = 15;
const TOP_MULTIPLIER = 5;

export const multiplier = ({ streak }: State) => Math.min(TOP_MULTIPLIER, 1 + Math.floor(streak / STREAK_STEP));
const locked = (state: State) => state.falling.find(({ done }) => done > 0);

function release(state: State, y: number, random: Random): void {
  const { level, falling } = state;
  const fitting = COMMANDS.filter(({ length }) => length >= Math.min(12, 1.3 * level) && length <= 3 + 2 * level);
  // A first letter should name one command only.
  const distinct = fitting.filter((text) => falling.every((other) => other.text[0] !== text[0]));
  const text = pick(random, distinct.length ? distinct : fitting);
  falling.push({ text, x: between(random, 10, WIDTH - 10 - text.length * LETTER), y, done: 0 });
  const lettersPerSecond = 1.6 + 0.5 * level;
  state.nextAt = state.ticks + (TICKS_PER_SECOND * (text.length + 2)) / lettersPerSecond;
}

function press(state: State, letter: string): void {
  const command = locked(state) ?? state.falling.find(({ text }) => text[0] === letter);
  // A space after a finished command is habit, not a slip.
  if (!command && letter === " ") return;
  if (command?.text[command.done] !== letter) {
    state.streak = 0;
    Object.assign(state.lastKey, { at: state.ticks, right: false });
    return;
  }
  const { text, x, y, done } = command;
  state.lastKey = { at: state.ticks, right: true, x: x + (done + 0.5) * LETTER, y };
  state.score += multiplier(state);
  state.streak += 1;
  command.done += 1;
  if (command.done < text.length) return;
  for (let at = 0; at < text.length; at += 2) burst(state.sparks, x + (at + 0.5) * LETTER, y, "tail", 5, 1.1);
  state.falling = state.falling.filter((other) => other !== command);
  state.score += 10 * state.level;
  state.cleared += 1;
  state.level = 1 + Math.floor(state.cleared / PER_LEVEL);
}

function step(state: State, input: Input, random: Random): void {
  state.ticks += 1;
  state.sparks = drift(state.sparks);
  // An arrow lets go of a command locked on to by mistake.
  if (input.pressed.some((key) => key !== "space")) for (const command of state.falling) command.done = 0;
  for (const letter of input.typed.toLowerCase()) press(state, letter);
  for (const command of state.falling) command.y += 0.12 + 0.018 * state.level;
  const [lowest] = state.falling;
  if (lowest && lowest.y + SIZE / 2 >= FLOOR) {
    for (let at = 0; at < lowest.text.length; at++) burst(state.sparks, lowest.x + at * LETTER, FLOOR, "danger", 4);
    // Those close behind go with it, or one bad moment would cost every life.
    state.falling = state.falling.filter(({ y }) => y < FLOOR - 3 * LINE);
    state.streak = 0;
    state.lives -= 1;
    if (state.lives === 0) state.over = "lost";
  }
  const newest = state.falling.at(-1);
  if (!newest || (state.ticks >= state.nextAt && newest.y >= LINE)) release(state, 0, random);
}

/** About seven keys a second, unevenly, with a pause to read each command and another after a slip. */
function pilot(state: State): Input {
  const command = locked(state) ?? state.falling.find(({ y }) => y > 70);
  const whim = seeded(state.lastKey.at);
  const pause = between(whim, 5, 11) + (command?.done ? 0 : 20) + (state.lastKey.right ? 0 : 16);
  if (!command || state.ticks - state.lastKey.at < pause) return NO_INPUT;
  const slips = command.done > 0 && whim() < 0.025;
  return { ...NO_INPUT, typed: slips ? pick(whim, [..."asdfjkl"]) : command.text.charAt(command.done) };
}

function drawCommand(pen: Pen, { text, x, y, done }: Command, slipped: boolean): void {
  const alpha = Math.min(1, y / 10);
  const ink = y > FLOOR - 30 ? "danger" : y > FLOOR - 55 ? "warn" : "text";
  const box = [x - 4, y - 7.5, text.length * LETTER + 8, 15] as const;
  pen.rect(...box, "raised", { radius: 4, alpha });
  pen.rect(...box, done ? (slipped ? "danger" : "tail") : "line-strong", { radius: 4, stroke: 0.8, alpha });
  if (done) {
    pen.text(text.slice(0, done), x, y + 0.7, "tail", { size: SIZE, alpha: 0.7 });
    pen.rect(x + done * LETTER, y - 6, LETTER, 12, slipped ? "danger" : "tail", { radius: 1.5, alpha: 0.3 });
  }
  pen.text(text.slice(done), x + done * LETTER, y + 0.7, ink, { size: SIZE, alpha });
}

function draw(state: State, pen: Pen): void {
  const { lastKey, ticks } = state;
  const fresh = lastKey.at ? Math.max(0, 1 - (ticks - lastKey.at) / 14) : 0;
  const slipped = fresh > 0 && !lastKey.right;
  for (let drip = 1; drip <= 16; drip++) {
    const y = (drip * drip * 29 + ticks * 0.05 * (1 + (drip % 3))) % (FLOOR + 20);
    pen.rect(drip * 19 - 2, y - 20, 0.7, 8 + 4 * (drip % 3), "line-strong", { alpha: 0.5 });
  }
  if (lastKey.right && fresh) {
    pen.line(
      [
        [16, FLOOR],
        [lastKey.x, lastKey.y + 7],
      ],
      "tail",
      { stroke: 0.8, alpha: 0.6 * fresh },
    );
  }
  for (const command of state.falling) drawCommand(pen, command, slipped);

  pen.rect(0, FLOOR, WIDTH, HEIGHT - FLOOR, "raised");
  pen.rect(0, FLOOR, WIDTH, 1, "line-strong");
  pen.rect(0, FLOOR, (WIDTH * (state.cleared % PER_LEVEL)) / PER_LEVEL, 1, "tail");
  const shake = slipped ? 2 * fresh * Math.sin(ticks) : 0;
  drawTail(pen, 15 + shake, PROMPT_Y, 14, { squash: 1 + 0.12 * fresh, gaze: [0.7, -0.7] });
  const { text = "", done = 0 } = locked(state) ?? {};
  pen.text(text.slice(0, done), 28, PROMPT_Y, "text", { size: SIZE });
  pen.rect(29 + done * LETTER, PROMPT_Y + 4, LETTER, 1.5, slipped ? "danger" : "tail");
  const times = multiplier(state);
  const filled = times === TOP_MULTIPLIER ? 1 : (state.streak % STREAK_STEP) / STREAK_STEP;
  pen.rect(WIDTH - 62, PROMPT_Y - 1.5, 32, 3, "line-strong", { radius: 1.5 });
  pen.rect(WIDTH - 62, PROMPT_Y - 1.5, 32 * filled, 3, "warn", { radius: 1.5 });
  pen.text(`×${times}`, WIDTH - 9, PROMPT_Y, times > 1 ? "warn" : "faint", { size: SIZE, align: "right" });
  drawSparks(pen, state.sparks);
}

const typing: Game<State> = {
  takesText: true,
  start(random) {
    const state: State = {
      ...OPENING,
      lives: 3,
      ticks: 0,
      falling: [],
      nextAt: 0,
      cleared: 0,
      streak: 0,
      lastKey: { at: 0, right: true, x: 0, y: 0 },
      sparks: [],
    };
    for (const y of [62, 36, 10]) release(state, y, random);
    return state;
  },
  step,
  pilot,
  draw,
};
export default typing;
