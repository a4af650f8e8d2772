/** Tail on wings, through gaps that narrow and later move. */
import { drawTail } from "../figures.ts";
import {
  type Game,
  HEIGHT,
  type Input,
  NO_INPUT,
  OPENING,
  type Pen,
  type Point,
  type Random,
  type Standing,
  tap,
  WIDTH,
} from "../game.ts";
import { clamp } from "../geometry.ts";
import { between } from "../random.ts";
import { grain, hasJump, inView, slip } from "../scrolling.ts";
import { burst, drawSparks, drift, type Spark } from "../sparks.ts";

export const GROUND = 170;
const BIRD_X = 84;
/** Smaller than the figure: a graze is forgiven. */
export const RADIUS = 5;
const GRAVITY = 0.14;
const FLAP = -2.5;
const FASTEST_FALL = 3.6;
const HALF_GATE = 12;
const SPACING = 128;
/** It hovers this long, or until the first flap. */
const HOVER_TICKS = 120;
export const GATES_PER_LEVEL = 8;
export const TOP_LEVEL = 10;
export const SWAY_LEVEL = 4;

export interface Gate {
  /** The distance at which the bird meets its middle. */
  at: number;
  middle: number;
  gap: number;
  sway: number;
  passed: boolean;
}

export interface Flap extends Standing {
  ticks: number;
  distance: number;
  y: number;
  fall: number;
  flappedAt: number | null;
  gates: Gate[];
  sparks: Spark[];
}

const hardness = (level: number) => (Math.min(level, TOP_LEVEL) - 1) / (TOP_LEVEL - 1);
const hovers = ({ flappedAt, ticks }: Flap) => flappedAt === null && ticks < HOVER_TICKS;
export const middleOf = (gate: Gate, distance: number) => gate.middle + gate.sway * Math.sin(distance / 44 + gate.at);

function layGates(state: Flap, random: Random): void {
  const last = state.gates.at(-1) ?? { at: state.distance + 110, middle: state.y };
  if (last.at > state.distance + WIDTH) return;
  const hard = hardness(state.level);
  const gap = 72 - 22 * hard;
  const sway = state.level >= SWAY_LEVEL && random() < 0.3 + 0.5 * hard ? 8 + 5 * hard : 0;
  const margin = gap / 2 + sway + 12;
  // Never farther from the last gap than the bird can climb or fall between the two.
  const reach = 30 + 12 * hard;
  const [top, bottom] = [Math.max(margin, last.middle - reach), Math.min(GROUND - margin, last.middle + reach)];
  state.gates.push({ at: last.at + SPACING, middle: between(random, top, bottom), gap, sway, passed: false });
}

function fly(state: Flap, input: Input): void {
  if (hasJump(input.pressed)) {
    state.fall = FLAP;
    state.flappedAt = state.ticks;
    burst(state.sparks, BIRD_X - 8, state.y + 3, "faint", 2, 0.5);
  }
  state.fall = hovers(state) ? 0.25 * Math.cos(state.ticks / 10) : Math.min(FASTEST_FALL, state.fall + GRAVITY);
  state.y = clamp(state.y + state.fall, RADIUS, GROUND - RADIUS);
}

function strikes({ y, distance }: Flap, gate: Gate): boolean {
  const across = Math.max(0, Math.abs(gate.at - distance) - HALF_GATE);
  if (across >= RADIUS) return false;
  return Math.hypot(across, Math.max(0, gate.gap / 2 - Math.abs(y - middleOf(gate, distance)))) < RADIUS;
}

const nextGate = ({ gates, distance }: Flap) => gates.find(({ at }) => at + HALF_GATE + RADIUS > distance);

/** Flaps so that its arcs are centred on the next gap, or this far below it. */
export function keysFor(state: Flap, low: number): Input {
  const gate = nextGate(state);
  if (!gate || state.fall < -1.4) return NO_INPUT;
  const middle = middleOf(gate, Math.max(state.distance + 10, gate.at - HALF_GATE));
  return state.y + state.fall > middle + 12 + low ? tap("space") : NO_INPUT;
}

function drawSky(pen: Pen, { distance, ticks }: Flap): void {
  for (const { x, index } of inView(distance * 0.04, 17)) {
    const alpha = 0.35 + 0.2 * Math.sin(ticks / 40 + index);
    pen.circle(x, 6 + 100 * grain(index), 0.4 + 0.4 * grain(-index), "faint", { alpha });
  }
  pen.path("M0-11A11 11 0 1 0 11 0A8.4 8.4 0 0 1 0-11", 38, 32, "text", { alpha: 0.3 });
  for (const { x, index } of inView(distance * 0.18, 110)) {
    const cloud = "M0 0a6 6 0 0 1 1-12a10 10 0 0 1 18-4a8 8 0 0 1 12 5a5.5 5.5 0 0 1 1 11Z";
    pen.path(cloud, x, 38 + 56 * grain(index), "raised", { scale: 0.8 + 0.7 * grain(index + 99) });
  }
  for (const [pace, height, swell] of [
    [0.3, 36, 11],
    [0.55, 17, 7],
  ] as const) {
    const ridge = inView(distance * pace, 6).map(
      ({ x, index }): Point => [
        x,
        GROUND - height - swell * (Math.sin(index / 6 + height) + 0.4 * Math.sin(index / 2.7)),
      ],
    );
    pen.polygon([...ridge, [WIDTH, GROUND], [0, GROUND]], "info", { alpha: 0.07 });
  }
}

function drawGate(pen: Pen, gate: Gate, distance: number): void {
  const x = BIRD_X + gate.at - distance;
  const ink = gate.sway ? "magenta" : "info";
  for (const side of [-1, 1]) {
    const edge = middleOf(gate, distance) + (side * gate.gap) / 2;
    const top = side < 0 ? edge - HEIGHT : edge;
    pen.rect(x - HALF_GATE + 1, top, 2 * HALF_GATE - 2, HEIGHT, "sunken", { radius: 3 });
    pen.rect(x - HALF_GATE + 1, top, 2 * HALF_GATE - 2, HEIGHT, ink, { radius: 3, alpha: 0.3 });
    pen.rect(x - HALF_GATE + 4, top, 3, HEIGHT, ink, { alpha: 0.25 });
    pen.rect(x - HALF_GATE - 1, side < 0 ? edge - 7 : edge, 2 * HALF_GATE + 2, 7, ink, { radius: 2.5 });
    if (gate.sway)
      pen.path("M-3 1.5l3-3l3 3", x + 1, edge + 14 * side, ink, { stroke: 1.3, turn: side < 0 ? 0 : Math.PI });
  }
  if (!gate.passed) pen.path("M0-3.5L3 0L0 3.5L-3 0Z", x, middleOf(gate, distance), "warn");
}

function drawBird(pen: Pen, state: Flap): void {
  const { y, fall, ticks, flappedAt, over } = state;
  const ink = over ? "danger" : "tail";
  const turn = clamp(0.2 * fall, -0.4, 0.8);
  const stroke = hovers(state) ? Math.abs(Math.sin(ticks / 6)) : Math.max(0, 1 - (ticks - (flappedAt ?? 0)) / 14);
  const wing = "M0 0Q-4-9-14-7Q-13-4-10-3.5Q-11-1-7-0.5Q-5 2 0 0";
  const [wingX, wingY] = [BIRD_X - 6 * Math.cos(turn), y - 6 * Math.sin(turn)];
  pen.path(wing, wingX, wingY, ink, { turn: turn + 0.8 - 1.3 * stroke, alpha: 0.35, scale: 0.85 });
  pen.path(wing, wingX, wingY, ink, { turn: turn + 0.3 - 1.3 * stroke, alpha: 0.8, scale: 0.9 });
  drawTail(pen, BIRD_X, y, 16, { turn, ink, squash: 1 + 0.12 * stroke, gaze: [1, clamp(fall / 3, -1, 1)] });
}

const flap: Game<Flap> = {
  start: () => ({
    ...OPENING,
    ticks: 0,
    distance: 0,
    y: GROUND / 2,
    fall: 0,
    flappedAt: null,
    gates: [],
    sparks: [],
  }),

  step(state, input, random) {
    const speed = 1.25 + 0.45 * hardness(state.level);
    state.ticks += 1;
    state.distance += speed;
    state.sparks = drift(state.sparks, -speed);
    state.gates = state.gates.filter(({ at }) => at > state.distance - BIRD_X - 2 * HALF_GATE);
    layGates(state, random);
    fly(state, input);
    if (state.y === GROUND - RADIUS || state.gates.some((gate) => strikes(state, gate))) {
      state.over = "lost";
      return;
    }
    const gate = state.gates.find(({ at, passed }) => !passed && at <= state.distance);
    if (!gate) return;
    gate.passed = true;
    state.score += 1;
    state.level = 1 + Math.floor(state.score / GATES_PER_LEVEL);
    burst(state.sparks, BIRD_X, middleOf(gate, state.distance), "warn");
  },

  pilot: (state) => keysFor(state, 2 * slip(Math.round(nextGate(state)?.middle ?? 0), state.ticks)),

  draw(state, pen) {
    drawSky(pen, state);
    for (const gate of state.gates) drawGate(pen, gate, state.distance);
    pen.rect(0, GROUND, WIDTH, HEIGHT - GROUND, "raised");
    pen.rect(0, GROUND, WIDTH, 1, "info", { alpha: 0.6 });
    for (const { x } of inView(state.distance, 12)) pen.path("M3 4l-3 3", x, GROUND, "line-strong", { stroke: 1.5 });
    drawSparks(pen, state.sparks);
    drawBird(pen, state);
  },
};

export default flap;
