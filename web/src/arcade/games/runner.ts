/** An endless run past a city at dusk: hop, leap or duck, ever faster. */
import { drawTail } from "../figures.ts";
import {
  type Game,
  HEIGHT,
  hold,
  type Input,
  NO_INPUT,
  OPENING,
  type Pen,
  type Random,
  type Standing,
  tap,
  WIDTH,
} from "../game.ts";
import { type Box, overlap } from "../geometry.ts";
import { between, pick } from "../random.ts";
import { grain, hasJump, inView, slip } from "../scrolling.ts";
import { burst, drawSparks, drift, type Spark } from "../sparks.ts";

const GROUND = 148;
const RUNNER_X = 56;
const GRAVITY = 0.2;
const TAKE_OFF = 4.4;
/** Letting go above this height ends the climb, so that every short press gives the same hop. */
const LEAST_LIFT = 19;
const BUFFER_TICKS = 7;
export const LEVEL_TICKS = 900;
export const TOP_LEVEL = 10;
const CRATE = 12;
const TICKS_TO_PEAK = { hop: 13, leap: 22 };

/** Each has stacks of crates side by side, bugs at these heights, and the move that clears it. */
export const HURDLES = {
  crate: { level: 1, stacks: [1], bugs: [], move: "hop" },
  stack: { level: 1, stacks: [2], bugs: [], move: "leap" },
  bug: { level: 1, stacks: [], bugs: [12], move: "duck" },
  row: { level: 2, stacks: [1, 1, 1], bugs: [], move: "leap" },
  swarm: { level: 2, stacks: [], bugs: [12, 30, 48], move: "duck" },
  heap: { level: 4, stacks: [1, 2, 1], bugs: [], move: "leap" },
  window: { level: 5, stacks: [1], bugs: [56, 74], move: "hop" },
  wall: { level: 7, stacks: [2, 2, 2], bugs: [], move: "leap" },
} as const;
export type Kind = keyof typeof HURDLES;

export interface Runner extends Standing {
  ticks: number;
  distance: number;
  lift: number;
  rise: number;
  ducking: boolean;
  /** Ticks for which a press still waits for the ground. */
  buffered: number;
  sinceLanding: number;
  /** `at` is the distance at which the runner meets the hurdle's middle. */
  hurdles: { kind: Kind; at: number }[];
  sparks: Spark[];
}

export const speedAt = (ticks: number) => 2.4 + 0.32 * Math.min(ticks / LEVEL_TICKS, TOP_LEVEL - 1);

/** Hurdles are spaced in time, so that there is room to land and take off again at any speed. */
function layHurdles(state: Runner, random: Random): void {
  const last = state.hurdles.at(-1)?.at ?? state.distance + 140;
  if (last > state.distance + WIDTH) return;
  const kinds = (Object.keys(HURDLES) as Kind[]).filter((kind) => HURDLES[kind].level <= state.level);
  const ticksApart = between(random, 56, 106 - 3 * Math.min(state.level, TOP_LEVEL));
  state.hurdles.push({ kind: pick(random, kinds), at: Math.round(last + ticksApart * speedAt(state.ticks)) });
}

function parts(kind: Kind, x: number): { stacks: Box[]; bugs: Box[] } {
  const { stacks, bugs } = HURDLES[kind];
  return {
    stacks: stacks.map((crates, column) => ({
      x: x + (column - stacks.length / 2) * CRATE,
      y: GROUND - crates * CRATE,
      width: CRATE,
      height: crates * CRATE,
    })),
    bugs: bugs.map((lift) => ({ x: x - 6, y: GROUND - lift - 9, width: 12, height: 9 })),
  };
}

function crashed({ hurdles, distance, lift, ducking }: Runner): boolean {
  // Smaller than the figure: a graze is forgiven.
  const height = ducking ? 7 : 14;
  const body = { x: -4, y: GROUND - lift - height - 2, width: 8, height };
  return hurdles.some(({ kind, at }) => {
    if (Math.abs(at - distance) > 2 * CRATE) return false;
    const { stacks, bugs } = parts(kind, at - distance);
    return [...stacks, ...bugs].some((part) => overlap(body, part));
  });
}

function move(state: Runner, { held, pressed }: Input): void {
  state.ducking = held.includes("down");
  state.buffered = hasJump(pressed) ? BUFFER_TICKS : Math.max(0, state.buffered - 1);
  state.sinceLanding += 1;
  if (state.lift === 0) {
    if (!state.buffered) return;
    state.rise = TAKE_OFF;
    state.buffered = 0;
  }
  if (!hasJump(held) && state.lift >= LEAST_LIFT) state.rise = Math.min(state.rise, 1.5);
  state.rise -= state.ducking && state.lift > 0 ? 3 * GRAVITY : GRAVITY;
  state.lift = Math.max(0, state.lift + state.rise);
  if (state.lift > 0) return;
  state.rise = 0;
  state.sinceLanding = 0;
  burst(state.sparks, RUNNER_X, GROUND - 1, "faint", 5, 0.8);
}

const nextHurdle = ({ hurdles, distance }: Runner) => hurdles.find(({ at }) => at > distance - 2 * CRATE);

/** The keys that clear the next hurdle, pressed this many ticks late. */
export function keysFor(state: Runner, late: number): Input {
  const hurdle = nextHurdle(state);
  if (!hurdle) return NO_INPUT;
  const { move } = HURDLES[hurdle.kind];
  const ticksAway = (hurdle.at - state.distance) / speedAt(state.ticks) + late;
  if (move === "duck") return ticksAway < 18 ? hold("down") : NO_INPUT;
  if (ticksAway > TICKS_TO_PEAK[move] || ticksAway < 0) return NO_INPUT;
  if (state.lift === 0) return tap("space");
  return move === "leap" ? hold("space") : NO_INPUT;
}

function drawCity(pen: Pen, distance: number): void {
  pen.circle(236, 62, 30, "warn", { alpha: 0.2 });
  for (const y of [66, 73, 79, 85]) pen.rect(198, y, 76, (y - 58) / 10, "sunken");
  for (const { x, index } of inView(distance * 0.08, 22)) {
    const height = 26 + 46 * grain(index);
    pen.rect(x, GROUND - height, 20, height, "sunken");
    pen.rect(x, GROUND - height, 20, height, "raised", { alpha: 0.6 });
  }
  for (const { x, index } of inView(distance * 0.22, 58)) {
    const top = GROUND - 34 - 42 * grain(index + 500);
    pen.rect(x, top, 26, GROUND - top, "raised");
    if (index % 3 === 0) pen.rect(x + 6, top - 9, 1, 9, "line-strong");
    for (let pane = 0; pane < 9; pane++) {
      if (grain(index * 9 + pane) < 0.45) continue;
      pen.rect(x + 4 + (pane % 3) * 7, top + 5 + Math.floor(pane / 3) * 6, 4, 2, "line-strong");
    }
  }
  pen.rect(0, GROUND, WIDTH, 1, "faint");
  for (const { x, index } of inView(distance, 26)) {
    const depth = 6 + (HEIGHT - GROUND - 12) * grain(index);
    pen.rect(x, GROUND + depth, 3 + 12 * grain(-index), 1, "line-strong");
  }
}

function drawHurdle(pen: Pen, kind: Kind, middle: number, ticks: number): void {
  const { stacks, bugs } = parts(kind, middle);
  for (const { x, y } of stacks) {
    for (let top = y; top < GROUND; top += CRATE) {
      pen.rect(x + 0.4, top + 0.4, CRATE - 0.8, CRATE - 0.8, "warn", { radius: 2 });
      pen.path("M4 4l4 4M8 4l-4 4", x, top, "sunken", { stroke: 1.3 });
    }
  }
  for (const { x, y } of bugs) {
    const beat = 0.5 * Math.sin(ticks * 0.7 + y);
    for (const turn of [beat - 0.2, 0.5 * beat + 0.5]) {
      pen.path("M0 0Q-1-9 5-8Q7-3 0 0", x + 6, y + 3, "danger", { turn, alpha: 0.45 });
    }
    pen.rect(x - 1, y + 1, 14, 8, "danger", { radius: 4 });
    pen.circle(x + 2.5, y + 4.4, 1.2, "sunken");
    pen.path("M6.5 1v8M9.5 1v8", x, y, "sunken", { stroke: 0.9 });
  }
}

function drawRunner(pen: Pen, { lift, rise, ducking, distance, sinceLanding, over }: Runner): void {
  const ink = over ? "danger" : "tail";
  const squash = ducking ? 1.6 : 1 + 0.04 * Math.max(0, 7 - sinceLanding) - 0.03 * Math.abs(rise);
  const feet = GROUND - lift - 1;
  const hip = feet - (ducking ? 1 : 4);
  const stride = lift > 0 ? 0.9 : distance / 11;
  pen.rect(RUNNER_X - 7 + lift / 16, GROUND + 2, 14 - lift / 8, 1.5, ink, { alpha: 0.3, radius: 1 });
  for (const phase of [stride, stride + Math.PI]) {
    const foot = [RUNNER_X - 2 + 4.5 * Math.sin(phase), feet - 2 * Math.max(0, Math.cos(phase))] as const;
    pen.line([[RUNNER_X - 2, hip], foot], ink, { stroke: 1.6 });
  }
  const size = ducking ? 14 : 16;
  drawTail(pen, RUNNER_X, hip - (0.42 * size) / squash, size, { squash, turn: -0.05 * rise, ink });
}

const runner: Game<Runner> = {
  start: () => ({
    ...OPENING,
    ticks: 0,
    distance: 0,
    lift: 0,
    rise: 0,
    ducking: false,
    buffered: 0,
    sinceLanding: 0,
    hurdles: [],
    sparks: [],
  }),

  step(state, input, random) {
    state.ticks += 1;
    const speed = speedAt(state.ticks);
    state.distance += speed;
    state.score = Math.floor(state.distance / 20);
    state.level = 1 + Math.floor(state.ticks / LEVEL_TICKS);
    state.sparks = drift(state.sparks, -speed / 2);
    state.hurdles = state.hurdles.filter(({ at }) => at > state.distance - RUNNER_X - 2 * CRATE);
    layHurdles(state, random);
    move(state, input);
    if (crashed(state)) state.over = "lost";
  },

  pilot: (state) => keysFor(state, 2 * slip(nextHurdle(state)?.at ?? 0, state.ticks)),

  draw(state, pen) {
    drawCity(pen, state.distance);
    for (const { kind, at } of state.hurdles) drawHurdle(pen, kind, RUNNER_X + at - state.distance, state.ticks);
    drawSparks(pen, state.sparks);
    drawRunner(pen, state);
  },
};

export default runner;
