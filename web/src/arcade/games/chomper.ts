/** Tail eats its way through a maze, hunted by four bugs. */
import {
  type Game,
  type Input,
  NO_INPUT,
  OPENING,
  type Point,
  type Random,
  type Standing,
  TICKS_PER_SECOND,
  tap,
} from "../game.ts";
import { DIRECTIONS, type Direction, OPPOSITE, STEPS } from "../geometry.ts";
import { pick } from "../random.ts";
import { burst, drift, type Spark } from "../sparks.ts";
import { draw, onField, PAUSE } from "./chomper/draw.ts";
import {
  beside,
  COLUMNS,
  DEN,
  inDen,
  inTunnel,
  isCorridor,
  PORCH,
  placeOf,
  ROWS,
  START,
  stepsFrom,
  TILES,
  type Walker,
  whereIs,
} from "./chomper/maze.ts";

const SPARE_LIFE_AT = 10_000;
/** An early part of a step in which a turn just missed is still taken. */
const LATE_TURN = 0.35;
const TO_DEN = stepsFrom([DEN]);
const TO_PORCH = stepsFrom([PORCH]);

export interface Bug extends Walker {
  mood: "hunting" | "scared" | "eaten";
  /** Ticks before it leaves the den. */
  wait: number;
}

export interface Chomper extends Standing {
  lives: number;
  tail: Walker;
  /** The last arrow, kept until the maze allows it. */
  wish: Direction;
  bugs: Bug[];
  pellets: boolean[];
  /** Ticks of this life, which stand still while the bugs are scared. */
  clock: number;
  fright: number;
  /** What the next bug eaten is worth. */
  bounty: number;
  pause: { ticks: number; cause: "ready" | "caught" | "cleared" };
  prize: { at: Point; worth: number; ticks: number } | null;
  sparks: Spark[];
}

/** In cells a tick. */
export const tailSpeed = (level: number) => Math.min(0.135, 0.1 + 0.005 * level);
export const bugSpeed = (level: number) => Math.min(0.14, 0.078 + 0.009 * level);
export const frightTicks = (level: number) => Math.max(1.5, 8 - level) * TICKS_PER_SECOND;

/** The first four rounds of 27 seconds each begin with a retreat to the corners. */
export function scattering({ clock, level }: Chomper): boolean {
  const seconds = clock / TICKS_PER_SECOND;
  return seconds < 4 * 27 && seconds % 27 < Math.max(3, 8 - level);
}

const apart = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const nearestCell = ({ cell, heading, along }: Walker) => (along < 0.5 ? cell : beside(cell, heading));
const least = <T>(choices: T[], cost: (choice: T) => number) =>
  choices.map((choice) => ({ choice, cost: cost(choice) })).reduce((a, b) => (b.cost < a.cost ? b : a)).choice;

/** One follows, one cuts Tail off, one closes in opposite the first, and one loses its nerve when near. */
export function aimOf(state: Chomper, index: number): Point {
  const home: Point = [index % 2 ? 0 : COLUMNS, index < 2 ? -2 : ROWS + 1];
  const tail = whereIs(state.tail);
  if (scattering(state)) return home;
  if (index === 0) return tail;
  if (index === 1) return whereIs(state.tail, 4);
  if (index === 3) return apart(whereIs(state.bugs[3] as Bug), tail) > 7 ? tail : home;
  const [pivot, first] = [whereIs(state.tail, 2), whereIs(state.bugs[0] as Bug)];
  return [2 * pivot[0] - first[0], 2 * pivot[1] - first[1]];
}

function lineUp(level: number): Pick<Chomper, "tail" | "wish" | "bugs" | "clock" | "fright" | "pause"> {
  const bugs = [PORCH, DEN, DEN - 1, DEN + 1].map(
    (cell, index): Bug => ({
      cell,
      heading: "up",
      along: 0,
      mood: "hunting",
      wait: 1 + index * Math.max(60, 200 - 20 * level),
    }),
  );
  return {
    tail: { cell: START, heading: "right", along: 0 },
    wish: "right",
    bugs,
    clock: 0,
    fright: 0,
    pause: { ticks: PAUSE, cause: "ready" },
  };
}

const allPellets = () => TILES.map((tile) => tile === "." || tile === "o");
const start = (): Chomper => ({
  ...OPENING,
  lives: 3,
  pellets: allPellets(),
  bounty: 0,
  prize: null,
  sparks: [],
  ...lineUp(1),
});

function turnBack(walker: Walker): void {
  if (walker.along > 0)
    Object.assign(walker, {
      cell: beside(walker.cell, walker.heading),
      heading: OPPOSITE[walker.heading],
      along: 1 - walker.along,
    });
}

/** Returns whether it has come to a new cell. */
function advance(walker: Walker, speed: number): boolean {
  walker.along += speed;
  if (walker.along < 1) return false;
  walker.cell = beside(walker.cell, walker.heading);
  walker.along -= 1;
  return true;
}

function moveTail({ tail, wish, level }: Chomper): void {
  const open = (way: Direction) => isCorridor(beside(tail.cell, way));
  if (wish === OPPOSITE[tail.heading]) turnBack(tail);
  if (tail.along < LATE_TURN && open(wish)) tail.heading = wish;
  if (!open(tail.heading) || !advance(tail, tailSpeed(level))) return;
  if (open(wish)) tail.heading = wish;
  if (!open(tail.heading)) tail.along = 0;
}

function wayOf(state: Chomper, bug: Bug, random: Random): Direction {
  const route = bug.mood === "eaten" ? TO_DEN : inDen(bug.cell) && TO_PORCH;
  if (route) return least(DIRECTIONS, (way) => route.get(beside(bug.cell, way)) ?? Infinity);
  const ways = DIRECTIONS.filter((way) => way !== OPPOSITE[bug.heading] && isCorridor(beside(bug.cell, way)));
  if (bug.mood === "scared") return pick(random, ways);
  const aim = aimOf(state, state.bugs.indexOf(bug));
  return least(ways, (way) => apart(placeOf(beside(bug.cell, way)), aim));
}

function moveBug(state: Chomper, bug: Bug, random: Random): void {
  const pace = bug.mood === "eaten" ? 2.2 : bug.mood === "scared" || inTunnel(bug.cell) ? 0.6 : 1;
  if (bug.wait ? --bug.wait > 0 : !advance(bug, pace * bugSpeed(state.level))) return;
  if (bug.mood === "eaten" && bug.cell === DEN) Object.assign(bug, { mood: "hunting", along: 0, wait: 60 });
  bug.heading = wayOf(state, bug, random);
}

function turnBugsBack({ bugs }: Chomper): void {
  for (const bug of bugs) if (bug.mood !== "eaten" && !inDen(bug.cell)) turnBack(bug);
}

function award(state: Chomper, worth: number): void {
  if (state.score < SPARE_LIFE_AT && state.score + worth >= SPARE_LIFE_AT) state.lives += 1;
  state.score += worth;
}

function eat(state: Chomper): void {
  const cell = nearestCell(state.tail);
  if (!state.pellets[cell]) return;
  state.pellets[cell] = false;
  award(state, TILES[cell] === "o" ? 50 : 10);
  if (!state.pellets.includes(true)) state.pause = { ticks: PAUSE, cause: "cleared" };
  if (TILES[cell] !== "o") return;
  Object.assign(state, { fright: frightTicks(state.level), bounty: 200 });
  for (const bug of state.bugs) if (bug.mood === "hunting") bug.mood = "scared";
  turnBugsBack(state);
  burst(state.sparks, ...onField(placeOf(cell)), "warn");
}

function meet(state: Chomper, bug: Bug): void {
  const [here, there] = [whereIs(state.tail), whereIs(bug)];
  const across = Math.abs(here[0] - there[0]);
  if (bug.mood === "eaten" || Math.hypot(Math.min(across, COLUMNS - across), here[1] - there[1]) > 0.6) return;
  burst(state.sparks, ...onField(here), bug.mood === "scared" ? "text" : "tail", 12);
  if (bug.mood === "hunting") {
    state.lives -= 1;
    state.pause = { ticks: PAUSE, cause: "caught" };
    return;
  }
  bug.mood = "eaten";
  award(state, state.bounty);
  state.prize = { at: there, worth: state.bounty, ticks: 50 };
  state.bounty *= 2;
}

function resume(state: Chomper): void {
  if (state.pause.cause === "cleared") Object.assign(state, { level: state.level + 1, pellets: allPellets() });
  if (state.lives === 0) state.over = "lost";
  else if (state.pause.cause !== "ready") Object.assign(state, lineUp(state.level));
}

function step(state: Chomper, input: Input, random: Random): void {
  const arrow = (key: string): key is Direction => key in STEPS;
  state.wish =
    input.pressed.findLast(arrow) ??
    (input.held.includes(state.wish) ? state.wish : (input.held.find(arrow) ?? state.wish));
  state.sparks = drift(state.sparks);
  if (state.prize && --state.prize.ticks === 0) state.prize = null;
  if (state.pause.ticks) {
    if (--state.pause.ticks === 0) resume(state);
    return;
  }
  const scattered = scattering(state);
  if (!state.fright) state.clock += 1;
  else if (--state.fright === 0) for (const bug of state.bugs) if (bug.mood === "scared") bug.mood = "hunting";
  if (scattered !== scattering(state)) turnBugsBack(state);
  moveTail(state);
  eat(state);
  for (const bug of state.bugs) {
    moveBug(state, bug, random);
    if (!state.pause.ticks) meet(state, bug);
  }
}

/** Just before each cell, it takes the way with room to run where no bug can come first, and then the nearest food. */
function pilot(state: Chomper): Input {
  const { tail, bugs } = state;
  if (state.pause.ticks || (tail.along > 0 && tail.along + tailSpeed(state.level) < 1)) return NO_INPUT;
  const here = nearestCell(tail);
  const edible = (bug: Bug) => bug.mood === "scared" && state.fright > 50;
  const threats = bugs.filter((bug) => bug.mood !== "eaten" && !edible(bug) && bug.wait < 30);
  const danger = stepsFrom(threats.map((bug) => (bug.wait ? bug.cell : beside(bug.cell, bug.heading))));
  const prey = bugs.filter(edible).map(nearestCell);
  const safe = (cell: number, steps: number) =>
    cell !== here && isCorridor(cell) && steps + 1 < (danger.get(cell) ?? Infinity);
  const ways = DIRECTIONS.filter((way) => isCorridor(beside(here, way)));
  const best = least(ways, (way) => {
    const first = beside(here, way);
    if (!safe(first, 0)) return -(danger.get(first) ?? 0);
    let [room, food] = [0, 0];
    for (const [cell, steps] of stepsFrom([first], safe)) {
      const power = state.pellets[cell] && TILES[cell] === "o";
      room = Math.max(room, power ? Infinity : steps);
      const worth = prey.includes(cell) ? 12 : state.pellets[cell] ? (power && state.fright ? 0.05 : 1) : 0;
      food = Math.max(food, worth / (steps + 2));
    }
    return -10 * (1 + Math.min(room, 9)) - food * (way === OPPOSITE[tail.heading] ? 0.8 : 1);
  });
  return tap(best);
}

export default { start, step, pilot, draw } satisfies Game<Chomper>;
