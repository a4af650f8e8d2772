/** A formation of bugs marches down, and Tail shoots up at it from behind shields. */
import { drawTail } from "../figures.ts";
import { type Game, hold, type Input, OPENING, type Pen, type Random, type Standing, WIDTH } from "../game.ts";
import { clamp } from "../geometry.ts";
import { between, pick } from "../random.ts";
import { burst, drawSparks, drift, type Spark } from "../sparks.ts";
import { rebounded, sideways, towards } from "../steering.ts";

type Spot = { x: number; y: number };
type Bug = Spot & { kind: 0 | 1 | 2 };

export interface State extends Standing {
  lives: number;
  ticks: number;
  x: number;
  bugs: Bug[];
  heading: number;
  shields: Spot[];
  bombs: (Spot & { speed: number })[];
  shot: Spot | null;
  bonus: { x: number; heading: number } | null;
  prize: { x: number; points: number; until: number } | null;
  /** The ticks at which each comes next. */
  reloaded: number;
  nextBomb: number;
  nextBonus: number;
  /** Bugs keep still and hold their fire until this tick. */
  calmUntil: number;
  /** A press of space that comes a little early still fires, until this tick. */
  triggerUntil: number;
  sparks: Spark[];
}

export const SHIP_Y = 164;
const BONUS_Y = 10;
const SHIELD_Y = 138;
const GROUND = 174;
const EDGE = 12;
const SHIP_SPEED = 1.8;
const SHOT_SPEED = 4;
const CRUMB = 3;
const DESCENT = 7;
const COLUMNS = 8;
const ROWS = [2, 1, 1, 0] as const;
const SHIELD = [" ####### ", "#########", "#########", "###   ###"];
const KINDS = [
  {
    points: 10,
    ink: "info",
    body: "M-6 2a6 6.5 0 0 1 12 0q0 1-1 1H-5q-1 0-1-1Z",
    legs: ["M-4 3-6.5 6M0 3V5M4 3 6.5 6", "M-4 3-3.5 6M0 3V6.5M4 3 3.5 6"],
  },
  {
    points: 20,
    ink: "magenta",
    body: "M-2-4h4a3 3 0 0 1 3 3v1L1 5h-2L-5 0v-1a3 3 0 0 1 3-3Z",
    legs: [
      "M-2-4-4-6.5M2-4 4-6.5M-5 0-8-2M5 0 8-2M-3 2-6 5M3 2 6 5",
      "M-2-4-2-7M2-4 2-7M-5 0-8 1M5 0 8 1M-3 2-4 6M3 2 4 6",
    ],
  },
  {
    points: 30,
    ink: "warn",
    body: "M0-4.5a4.5 4.5 0 1 1 0 9 4.5 4.5 0 0 1 0-9Z",
    legs: ["M-4-1-6.5-4.5-8-1M4-1 6.5-4.5 8-1M-4 2-7 5M4 2 7 5", "M-4-1-7-2.5-8 1.5M4-1 7-2.5 8 1.5M-4 2-5 6M4 2 5 6"],
  },
] as const;

const near = (a: Spot, b: Spot, across: number, down: number) =>
  Math.abs(a.x - b.x) < across && Math.abs(a.y - b.y) < down;
/** A bomb from close overhead falls slowly enough to be dodged. */
export const bombSpeed = (level: number, from: number) => Math.min(0.9 + 0.11 * level, (SHIP_Y - 13 - from) / 28);
export const marchSpeed = ({ level, bugs }: State) =>
  (0.2 + 0.035 * level) * (1 + 3.5 * (1 - bugs.length / (COLUMNS * ROWS.length)) ** 3);
const covered = (state: State, x: number) => state.shields.some((crumb) => Math.abs(crumb.x - x) < 2);
/** The lowest bug of each column. */
const front = (bugs: Bug[]) => bugs.filter((bug) => !bugs.some(({ x, y }) => y > bug.y && Math.abs(x - bug.x) < 1));

function wave(level: number, ticks: number) {
  const top = 27 + 4 * Math.min(level - 1, 8);
  const bugs = ROWS.flatMap((kind, row) =>
    Array.from({ length: COLUMNS }, (_, column) => ({ x: 76 + 24 * column, y: top + 17 * row, kind })),
  );
  const shields = [52, 124, 196, 268].flatMap((middle) =>
    SHIELD.flatMap((line, row) =>
      [...line].flatMap((mark, at) =>
        mark === "#" ? [{ x: middle + (at - 4) * CRUMB, y: SHIELD_Y + row * CRUMB }] : [],
      ),
    ),
  );
  return { level, bugs, shields, heading: level % 2 ? 1 : -1, bombs: [], shot: null, calmUntil: ticks + 75 };
}

/** Whether a shield stops what flies in this direction. It then loses a piece where it was struck. */
function crumble(state: State, missile: Spot, direction: number): boolean {
  const [struck] = state.shields
    .filter((crumb) => near(crumb, missile, 2, SHOT_SPEED))
    .sort((a, b) => direction * (a.y - b.y));
  if (!struck) return false;
  state.shields = state.shields.filter(({ x, y }) => Math.hypot(x - struck.x, y - struck.y) > CRUMB);
  burst(state.sparks, struck.x, struck.y, "cyan", 4, 0.8);
  return true;
}

function shoot(state: State, input: Input, random: Random): void {
  if (input.pressed.includes("space")) state.triggerUntil = state.ticks + 12;
  const wanted = input.held.includes("space") || state.ticks < state.triggerUntil;
  if (wanted && !state.shot && state.ticks >= state.reloaded) {
    Object.assign(state, { shot: { x: state.x, y: SHIP_Y - 6 }, reloaded: state.ticks + 22, triggerUntil: 0 });
  }
  const { shot, bonus } = state;
  if (!shot) return;
  shot.y -= SHOT_SPEED;
  const bug = state.bugs.find((bug) => near(bug, shot, 8, 7));
  if (bug) {
    state.bugs = state.bugs.filter((other) => other !== bug);
    state.score += KINDS[bug.kind].points;
    burst(state.sparks, bug.x, bug.y, KINDS[bug.kind].ink, 10);
  } else if (bonus && near({ x: bonus.x, y: BONUS_Y }, shot, 11, 6)) {
    state.prize = { x: bonus.x, points: pick(random, [50, 100, 150, 300]), until: state.ticks + 70 };
    state.score += state.prize.points;
    state.bonus = null;
    burst(state.sparks, bonus.x, BONUS_Y, "danger", 16, 2);
  } else if (shot.y > 0 && !crumble(state, shot, -1)) return;
  state.shot = null;
}

function march(state: State): void {
  const stride = state.heading * marchSpeed(state);
  const turning = state.bugs.some(({ x }) => x + stride < EDGE || x + stride > WIDTH - EDGE);
  if (turning) state.heading *= -1;
  for (const bug of state.bugs) {
    if (turning) bug.y += DESCENT;
    else bug.x += stride;
    if (bug.y > SHIELD_Y - 8) state.shields = state.shields.filter((crumb) => !near(crumb, bug, 8, 7));
    if (bug.y > SHIP_Y - 8) Object.assign(state, { lives: 0, over: "lost" });
  }
}

function bombard(state: State, random: Random): void {
  if (state.ticks >= state.nextBomb) {
    const bombers = front(state.bugs).filter(({ y }) => y < SHIELD_Y - 6);
    bombers.sort((a, b) => Math.abs(a.x - state.x) - Math.abs(b.x - state.x));
    const bomber = random() < 0.35 ? bombers[0] : pick(random, bombers);
    if (bomber) state.bombs.push({ x: bomber.x, y: bomber.y + 6, speed: bombSpeed(state.level, bomber.y) });
    state.nextBomb = state.ticks + between(random, 0.6, 1.4) * Math.max(18, 75 - 6 * state.level);
  }
  for (const bomb of state.bombs) bomb.y += bomb.speed;
  state.bombs = state.bombs.filter((bomb) => bomb.y < GROUND - 2 && !crumble(state, bomb, 1));
  if (!state.bombs.some((bomb) => near(bomb, { x: state.x, y: SHIP_Y }, 7, 7))) return;
  burst(state.sparks, state.x, SHIP_Y, "tail", 22, 2.2);
  Object.assign(state, { bombs: [], lives: state.lives - 1, calmUntil: state.ticks + 75 });
  if (state.lives === 0) state.over = "lost";
}

function flyBonus(state: State, random: Random): void {
  if (state.ticks >= state.nextBonus) {
    state.bonus = { x: state.heading > 0 ? WIDTH + 12 : -12, heading: -state.heading };
    state.nextBonus = state.ticks + between(random, 1100, 1700);
  }
  if (!state.bonus) return;
  state.bonus.x += state.bonus.heading;
  if (Math.abs(state.bonus.x - WIDTH / 2) > WIDTH / 2 + 12) state.bonus = null;
}

/** Where a shot fired now would meet each bug in front, and the bonus ship, with the most urgent first. */
function targets(state: State): number[] {
  const places = state.bugs.map(({ x }) => x);
  const [roomLeft, roomRight] = [Math.min(...places) - EDGE, WIDTH - EDGE - Math.max(...places)];
  const flight = (y: number) => (SHIP_Y - 14 - y) / SHOT_SPEED;
  const aims = front(state.bugs).map(({ x, y }) => {
    const marching = Math.max(0, flight(y) - Math.max(0, state.calmUntil - state.ticks));
    const aim = x + rebounded(state.heading * marchSpeed(state) * marching, -roomLeft, roomRight);
    return { aim, cost: Math.abs(aim - state.x) - 1.5 * y + (covered(state, aim) ? 30 : 0) };
  });
  if (state.bonus && state.bugs.every(({ y }) => y < 105)) {
    const aim = state.bonus.x + state.bonus.heading * flight(BONUS_Y);
    const clear = !covered(state, aim) && state.bugs.every(({ x }) => Math.abs(x - aim) > 12);
    if (clear && aim > EDGE && aim < WIDTH - EDGE) aims.push({ aim, cost: Math.abs(aim - state.x) - 170 });
  }
  return aims.sort((a, b) => a.cost - b.cost).map(({ aim }) => aim);
}

function pilot(state: State): Input {
  const aims = targets(state);
  const wish = aims[0] ?? WIDTH / 2;
  const threats = state.bombs.filter(({ x, y }) => y > 105 && (y > SHIELD_Y || !covered(state, x)));
  const struckOnWayTo = (goal: number) =>
    threats.some(({ x, y, speed }) =>
      [-7, 0, 7].some((depth) => {
        const reach = (SHIP_SPEED * (SHIP_Y + depth - y)) / speed;
        return reach >= 0 && Math.abs(clamp(goal, state.x - reach, state.x + reach) - x) < 10;
      }),
    );
  const [goal = wish] = [wish, ...[0, -6, 6, -12, 12, -20, 20, -32, 32].map((dodge) => state.x + dodge)]
    .map((x) => clamp(x, EDGE, WIDTH - EDGE))
    .filter((x) => !struckOnWayTo(x));
  const keys = towards(state.x, goal, SHIP_SPEED);
  return aims.some((aim) => Math.abs(aim - state.x) < 5) ? hold(...keys, "space") : hold(...keys);
}

function draw(state: State, pen: Pen): void {
  const { ticks, shot, bonus, prize } = state;
  for (let star = 1; star <= 30; star++) {
    const y = (star * star * 37 + ticks * 0.02 * (1 + (star % 3))) % GROUND;
    pen.circle((star * 197.8) % WIDTH, y, 0.4 + 0.15 * (star % 3), "faint", { alpha: 0.35 });
  }
  pen.rect(0, GROUND, WIDTH, 1, "line-strong");
  for (const { x, y } of state.shields) pen.rect(x - 1.3, y - 1.3, 2.6, 2.6, "cyan", { alpha: 0.7, radius: 0.5 });
  for (const { x, y, kind } of state.bugs) {
    const { body, legs, ink } = KINDS[kind];
    pen.path(legs[Math.floor(x / 6) % 2 ? 1 : 0], x, y, ink, { stroke: 1.1 });
    pen.path(body, x, y, ink);
    for (const side of [-2, 2]) pen.circle(x + side + 0.5 * state.heading, y - 0.5, 1.15, "sunken");
  }
  if (bonus) {
    pen.path("M-4.5-1.5a4.5 4.5 0 0 1 9 0", bonus.x, BONUS_Y, "danger", { stroke: 1.1 });
    pen.rect(bonus.x - 11, BONUS_Y - 1.5, 22, 5, "danger", { radius: 2.5 });
    for (const lamp of [-6, 0, 6]) pen.circle(bonus.x + lamp, BONUS_Y + 1, 1, "sunken");
  }
  if (prize && ticks < prize.until) {
    const alpha = Math.min(1, (prize.until - ticks) / 20);
    pen.text(`+${prize.points}`, clamp(prize.x, 14, WIDTH - 14), BONUS_Y, "text", { align: "center", alpha });
  }
  for (const { x, y } of state.bombs) {
    pen.path("M0-4 1.6-2-1.6 1 0 4", x, y, "danger", { stroke: 1.4, turn: Math.floor(y / 8) % 2 ? Math.PI : 0 });
  }
  if (shot) {
    pen.rect(shot.x - 0.5, shot.y, 1, Math.min(16, SHIP_Y - shot.y), "tail", { alpha: 0.3 });
    pen.rect(shot.x - 1, shot.y - 3, 2, 7, "tail", { radius: 1 });
  }
  const recoil = Math.max(0, state.reloaded - ticks - 14) / 8;
  const alpha = ticks < state.calmUntil ? 0.7 + 0.3 * Math.cos(ticks / 4) : 1;
  drawTail(pen, state.x, SHIP_Y + recoil, 15, { turn: -Math.PI / 2, squash: 1 - 0.2 * recoil, gaze: [0, -1], alpha });
  drawSparks(pen, state.sparks);
}

const invaders: Game<State> = {
  start: () => ({
    ...OPENING,
    ...wave(1, 0),
    lives: 3,
    ticks: 0,
    x: WIDTH / 2,
    bonus: null,
    prize: null,
    sparks: [],
    reloaded: 0,
    nextBomb: 120,
    nextBonus: 720,
    triggerUntil: 0,
  }),
  step(state, input, random) {
    state.ticks += 1;
    state.sparks = drift(state.sparks);
    state.x = clamp(state.x + SHIP_SPEED * sideways(input), EDGE, WIDTH - EDGE);
    shoot(state, input, random);
    flyBonus(state, random);
    if (state.bugs.length === 0) Object.assign(state, wave(state.level + 1, state.ticks));
    if (state.ticks < state.calmUntil) return;
    bombard(state, random);
    march(state);
  },
  pilot,
  draw,
};
export default invaders;
