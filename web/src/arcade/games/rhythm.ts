/** A cube that jumps on the beat, and a ship between portals. The cube goes by distance: one arc at any tempo. */
import { drawTail } from "../figures.ts";
import {
  type Game,
  HEIGHT,
  hold,
  type Ink,
  type Input,
  NO_INPUT,
  OPENING,
  type Pen,
  type Point,
  type Random,
  type Standing,
  TICKS_PER_SECOND,
  WIDTH,
} from "../game.ts";
import { clamp } from "../geometry.ts";
import { between, pick } from "../random.ts";
import { grain, hasJump, inView, slip } from "../scrolling.ts";
import { burst, drawSparks, drift, type Spark } from "../sparks.ts";

const FLOOR = 152;
/** Heights count up from the floor. */
export const ROOF = 136;
const CUBE_X = 76;
const SIZE = 14;
/** Less than half the cube: a graze is forgiven. */
const REACH = 5;
const LEDGE_GRACE = 5;
const SPIKE = 10;
export const STAIR = 16;
export const BEAT = 64;
/** A little under a beat, so that one late jump does not make the next ones late. */
const JUMP = 60;
const JUMP_HEIGHT = 34;
const TAKE_OFF = (4 * JUMP_HEIGHT) / JUMP;
const GRAVITY = (2 * TAKE_OFF) / JUMP;
/** The ship goes by ticks instead, so that it handles alike at every tempo. */
const THRUST = 0.13;
const FASTEST_CLIMB = 1.7;
const BUFFER_TICKS = 5;
const CUBE_BEATS = 28;
export const STAGE_BEATS = 44;
export const TOP_LEVEL = 9;

/** A cue marks the beat on which to jump, and a fang is a spike that hangs. */
export interface Piece {
  kind: "block" | "spikes" | "fangs" | "pad" | "cue";
  from: number;
  to: number;
  bottom: number;
  top: number;
}

export interface Rhythm extends Standing {
  ticks: number;
  distance: number;
  height: number;
  slope: number;
  grounded: boolean;
  turn: number;
  buffered: number;
  /** The first beat not yet laid, and the height at which the course reaches it. */
  laid: { beat: number; height: number };
  pieces: Piece[];
  sparks: Spark[];
}

const tempoAt = (level: number) => 110 + 10 * Math.min(level, TOP_LEVEL);
const speedAt = (level: number) => (BEAT * tempoAt(level)) / 60 / TICKS_PER_SECOND;
const levelAt = (beat: number) => 1 + Math.floor(beat / STAGE_BEATS);
export const flies = (distance: number) => (distance / BEAT) % STAGE_BEATS >= CUBE_BEATS;

/** Adds a piece, placed from the start of the beat that is being laid. */
function put(state: Rhythm, kind: Piece["kind"], from: number, to: number, bottom: number, top = bottom): void {
  const start = state.laid.beat * BEAT;
  if (kind === "block" && top <= bottom) return;
  const joined = state.pieces.find((old) => old.kind === kind && old.to === start + from && old.top === top);
  if (joined) joined.to = start + to;
  else state.pieces.push({ kind, from: start + from, to: start + to, bottom, top });
}

/** What can come next, easiest first. Each starts and ends with the cube standing, on a beat. */
const FIGURES = ["spikes", "spikes", "climb", "drop", "rest", "pad", "gap", "gap", "fangs", "climb", "spikes"] as const;

function layCubeBeat(state: Rhythm, random: Random): void {
  const { laid } = state;
  const { height } = laid;
  const [level, beat] = [levelAt(laid.beat), laid.beat % STAGE_BEATS];
  const free = beat >= 4 && beat < CUBE_BEATS - 3 && (level > 2 || beat % 4 !== 3);
  const figure = free ? pick(random, FIGURES.slice(0, 7 + level)) : "drop";
  const spikes = (count: number, middle: number, bottom: number) =>
    put(state, "spikes", middle - (count * SPIKE) / 2, middle + (count * SPIKE) / 2, bottom, bottom + SPIKE);

  if (figure === "drop" || (figure === "climb" && height === 3 * STAIR)) {
    laid.height = Math.max(0, height - STAIR);
    put(state, "block", 0, 12, 0, height);
    put(state, "block", 12, BEAT, 0, laid.height);
  } else if (figure === "climb" || (figure === "gap" && height > 0)) {
    if (figure === "climb") laid.height += STAIR;
    put(state, "cue", 0, 0, height);
    put(state, "block", 0, 12, 0, height);
    if (height > 0) spikes(3, 27, 0);
    put(state, "block", 42, BEAT, 0, laid.height);
  } else if (figure === "pad" && height <= STAIR) {
    put(state, "pad", 0, 16, height);
    put(state, "block", 0, 2 * BEAT, 0, height);
    put(state, "block", 38, 58, height, height + 2 * STAIR);
    spikes(2, 48, height + 2 * STAIR);
    laid.beat += 1;
  } else {
    put(state, "block", 0, BEAT, 0, height);
    if (figure === "fangs") {
      put(state, "fangs", 22, 42, height + 30, height + 30 + SPIKE);
      put(state, "block", 22, 42, height + 30 + SPIKE, ROOF);
    } else if (figure !== "rest") {
      put(state, "cue", 0, 0, height);
      spikes(1 + Math.floor(random() * Math.min(3, 1.5 + level / 3)), JUMP / 2, height);
    }
  }
}

/** A gate on every other beat, none next to a portal, each within the ship's reach of the last. */
function layShipBeat(state: Rhythm, random: Random): void {
  const { laid } = state;
  const beat = laid.beat % STAGE_BEATS;
  if (beat === CUBE_BEATS) laid.height = 40;
  else if (beat === STAGE_BEATS - 1) laid.height = 0;
  else if (beat % 2 === 1 && beat > CUBE_BEATS + 1) {
    const half = 36 - Math.min(levelAt(laid.beat), TOP_LEVEL);
    const margin = half + 6;
    laid.height = between(random, Math.max(margin, laid.height - 30), Math.min(ROOF - margin, laid.height + 30));
    put(state, "block", -10, 10, 0, laid.height - half);
    put(state, "block", -10, 10, laid.height + half, ROOF);
  }
}

function move(state: Rhythm, input: Input, speed: number): void {
  const pushed = hasJump(input.held) || hasJump(input.pressed);
  const ship = flies(state.distance);
  state.buffered = hasJump(input.pressed) ? BUFFER_TICKS : Math.max(0, state.buffered - 1);
  if (!ship && state.grounded && (pushed || state.buffered)) {
    state.slope = TAKE_OFF;
    state.buffered = 0;
  }
  const before = state.slope;
  const climb = clamp(before * speed + (pushed ? THRUST : -THRUST), -FASTEST_CLIMB, FASTEST_CLIMB);
  state.slope = ship ? climb / speed : before - GRAVITY * speed;
  state.height += ((before + state.slope) / 2) * speed;
  state.distance += speed;
}

/** Rests the cube on what is under it, and says whether it ran into something. */
function collide(state: Rhythm, heightBefore: number): boolean {
  const near = state.pieces.filter(({ from, to }) => from < state.distance + REACH && state.distance - REACH < to);
  const under = near.filter(({ kind, top }) => kind === "block" && top <= heightBefore + LEDGE_GRACE);
  const ground = Math.max(0, ...under.map(({ top }) => top));
  state.grounded = state.height <= ground && state.slope <= 0;
  if (state.grounded || state.height > ROOF - SIZE) {
    state.height = state.grounded ? ground : ROOF - SIZE;
    state.slope = 0;
  }
  const { height, distance } = state;
  if (near.some(({ kind, top }) => kind === "pad" && Math.abs(height - top) < 4)) {
    if (state.slope <= TAKE_OFF) burst(state.sparks, CUBE_X, FLOOR - height, "warn");
    state.slope = 1.4 * TAKE_OFF;
    state.grounded = false;
  }
  return near.some(({ kind, from, to, bottom, top }) => {
    if (kind === "cue" || kind === "pad" || top - LEDGE_GRACE <= height || height + SIZE - 2 <= bottom) return false;
    return kind === "block" || (from < distance + 1 && distance - 1 < to);
  });
}

const nextCue = ({ pieces, distance }: Rhythm) =>
  pieces.find(({ kind, from }) => kind === "cue" && from > distance - 24);

/** Jumps this many ticks after each cue. In the ship it steers for the next gate, as many units too low. */
export function keysFor(state: Rhythm, late: number): Input {
  const { distance, height, slope, pieces } = state;
  if (!flies(distance)) {
    const cue = nextCue(state);
    return cue && distance >= cue.from + (late - 0.5) * speedAt(state.level) ? hold("space") : NO_INPUT;
  }
  const [low, high] = pieces.filter(({ kind, to }) => kind === "block" && to + REACH > distance);
  const middle = low && high && flies(low.from) ? (low.top + high.bottom) / 2 : 40;
  return height + SIZE / 2 + 14 * slope * speedAt(state.level) < middle - late ? hold("space") : NO_INPUT;
}

const STAGE_INKS = ["cyan", "magenta", "info"] as const;
const stageInk = (level: number): Ink => STAGE_INKS[(level - 1) % STAGE_INKS.length] ?? "cyan";

function drawBeat(pen: Pen, { distance, level }: Rhythm, pulse: number): void {
  const ink = stageInk(level);
  const beat = Math.floor(distance / BEAT);
  for (let bar = 0; bar < 20; bar++) {
    const height = 14 + 26 * grain(bar) + 46 * grain(20 * beat + bar) * Math.sin(Math.PI * Math.sqrt(1 - pulse));
    pen.rect(2 + bar * 16, FLOOR - height, 12, height, ink, { alpha: 0.08 });
  }
  for (let y = FLOOR - 5; y > FLOOR - 90; y -= 5) pen.rect(0, y, WIDTH, 1.5, "sunken");
  for (const y of [FLOOR, FLOOR - ROOF - 1]) pen.rect(0, y, WIDTH, 1, ink, { alpha: 0.55 + 0.45 * pulse });
  pen.rect(0, FLOOR, WIDTH, HEIGHT - FLOOR, ink, { alpha: 0.07 });
  pen.rect(0, 0, WIDTH, FLOOR - ROOF, ink, { alpha: 0.07 });
  for (const { x, index } of inView(distance - CUBE_X, BEAT)) {
    pen.rect(x - 0.5, FLOOR - ROOF, 1, ROOF, ink, { alpha: 0.08 });
    pen.circle(x, FLOOR + 14, (index % 4 ? 1.8 : 3) + (index === beat ? 3 * pulse : 0), ink);
    const place = index % STAGE_BEATS;
    if (index > 0 && (place === 0 || place === CUBE_BEATS)) drawPortal(pen, x, pulse);
  }
  pen.circle(CUBE_X, FLOOR + 14, 5.5 + 2 * pulse, "tail", { stroke: 1.2, alpha: 0.4 + 0.6 * pulse });
}

function drawPortal(pen: Pen, x: number, pulse: number): void {
  const oval = `M0 0a11 ${ROOF / 2} 0 0 0 0-${ROOF}a11 ${ROOF / 2} 0 0 0 0 ${ROOF}`;
  pen.path(oval, x, FLOOR, "warn", { alpha: 0.1 + 0.12 * pulse });
  for (const ring of [0, 1, 2]) pen.path(oval, x + 4 * ring, FLOOR, "warn", { stroke: 1.8, alpha: 1 / 3 ** ring });
}

function drawPiece(pen: Pen, { kind, from, to, bottom, top }: Piece, left: number, ink: Ink, pulse: number): void {
  const [x, y, width] = [from - left, FLOOR - top, to - from];
  if (kind === "block") {
    pen.rect(x, y, width, top - bottom, "sunken");
    pen.rect(x, y, width, top - bottom, ink, { alpha: 0.2 });
    pen.rect(x, y, width, top - bottom, ink, { stroke: 1.2 });
  } else if (kind === "cue") {
    pen.path("M-3 0l3-3l3 3", x, y - 3 - 2 * pulse, "text", { stroke: 1.3, alpha: 0.6 });
  } else if (kind === "pad") {
    pen.path("M0 0q8-8 16 0Z", x, y, "warn");
    pen.path("M2 0q6-5 12 0", x, y - 12 + 7 * pulse, "warn", { stroke: 1.2, alpha: pulse });
  } else {
    const [base, tip] = kind === "spikes" ? [y + SPIKE, y - 1] : [y, y + SPIKE + 1];
    const teeth = Array.from(
      { length: (2 * width) / SPIKE + 1 },
      (_, corner): Point => [x + (corner * SPIKE) / 2, corner % 2 ? tip : base],
    );
    pen.polygon(teeth, "danger");
  }
}

function drawPlayer(pen: Pen, { distance, height, turn, over }: Rhythm): void {
  const ink = over ? "danger" : "tail";
  const y = FLOOR - height - SIZE / 2;
  if (flies(distance)) {
    pen.path("M-11-2L-20 1L-11 4Z", CUBE_X, y, "warn", { turn, scale: 0.9 + 0.2 * grain(Math.floor(distance / 6)) });
    pen.path("M-12-5L-6 2H13Q9 7 0 7H-11L-9 2Z", CUBE_X, y, ink, { turn });
    drawTail(pen, CUBE_X + 1 + 3.5 * Math.sin(turn), y - 3.5, 11, { turn, ink });
    return;
  }
  const cube = "M-6.3-6.3H6.3V6.3H-6.3Z";
  pen.path(cube, CUBE_X, y, ink, { turn });
  pen.path(cube, CUBE_X, y, ink, { turn, stroke: 2 });
  pen.path("M-0.5-4L4.2 0L-0.5 4M-3 0h0.1", CUBE_X, y, "sunken", { turn, stroke: 2.2 });
}

const rhythm: Game<Rhythm> = {
  start: () => ({
    ...OPENING,
    ticks: 0,
    distance: 0,
    height: 0,
    slope: 0,
    grounded: true,
    turn: 0,
    buffered: 0,
    laid: { beat: 0, height: 0 },
    pieces: [],
    sparks: [],
  }),

  step(state, input, random) {
    const { distance, height, laid } = state;
    const speed = speedAt(state.level);
    for (; laid.beat * BEAT < distance + WIDTH; laid.beat++) {
      (flies(laid.beat * BEAT) ? layShipBeat : layCubeBeat)(state, random);
    }
    state.pieces = state.pieces.filter(({ to }) => to > distance - CUBE_X - SIZE);
    move(state, input, speed);
    if (collide(state, height)) state.over = "lost";
    state.ticks += 1;
    state.score = Math.floor(state.distance / BEAT);
    state.level = levelAt(state.score);

    const ship = flies(state.distance);
    const square = Math.round(state.turn / (Math.PI / 2)) * (Math.PI / 2);
    if (ship) state.turn = -0.8 * Math.atan(state.slope);
    else state.turn += state.grounded ? (square - state.turn) / 2 : (Math.PI * speed) / JUMP;
    state.sparks = drift(state.sparks, -speed);
    if (state.ticks % 3 === 0) burst(state.sparks, CUBE_X - 7, FLOOR - state.height - 4, "tail", 1, 0.15);
    if (ship !== flies(distance)) burst(state.sparks, CUBE_X, FLOOR - state.height - SIZE / 2, "warn", 14, 2.4);
  },

  pilot: (state) => keysFor(state, slip(nextCue(state)?.from ?? 0, state.ticks)),

  draw(state, pen) {
    const pulse = (1 - ((state.distance / BEAT) % 1)) ** 2;
    drawBeat(pen, state, pulse);
    for (const piece of state.pieces) {
      drawPiece(pen, piece, state.distance - CUBE_X, stageInk(levelAt(piece.from / BEAT)), pulse);
    }
    drawSparks(pen, state.sparks);
    drawPlayer(pen, state);
  },
};

export default rhythm;
