/** A brick breaker. Where the ball meets the paddle decides where it goes. */
import { drawTail } from "../figures.ts";
import { type Game, HEIGHT, hold, type Input, OPENING, type Pen, type Random, type Standing, WIDTH } from "../game.ts";
import { type Box, clamp, overlap } from "../geometry.ts";
import { between, pick } from "../random.ts";
import { burst, drawSparks, drift, type Spark } from "../sparks.ts";
import { rebounded, sideways, towards } from "../steering.ts";

/** `dx` and `dy` are a direction, of length 1: all balls share one speed. */
type Ball = { x: number; y: number; dx: number; dy: number };
type Brick = Box & { row: number; hitsLeft: number };
type Gift = keyof typeof GIFTS;

export interface State extends Standing {
  lives: number;
  x: number;
  /** The paddle's speed. It takes a few ticks to build, so that a tap is a fine step. */
  slide: number;
  balls: Ball[];
  bricks: Brick[];
  drops: { x: number; y: number; gift: Gift }[];
  /** Returns since the serve. Each makes the ball a little faster. */
  rally: number;
  /** Ticks left of each. While `serve` runs, the ball rests on the paddle. */
  timers: { serve: number; wide: number; slow: number; recoil: number };
  sparks: Spark[];
}

export const PADDLE_Y = 165;
export const TOP_SPEED = 6;
const RADIUS = 2.5;
const PADDLE_SPEED = 4.4;
const GRIP = 0.3;
/** A return's angle from the vertical. Never flat and never straight up, a ball cannot stay in one groove. */
const [STEEPEST, FLATTEST] = [0.1, 1.08];
const ROW_INKS = ["danger", "warn", "good", "cyan", "info", "magenta"] as const;
const GIFTS = {
  wide: { ink: "info", sign: "M-4 0H4M-2-2-4 0-2 2M2-2 4 0 2 2" },
  slow: { ink: "cyan", sign: "M-2-2.5H2L-2 2.5H2Z" },
  split: { ink: "warn", sign: "M0 2.5V-2.5M0 2.5-3.5-1.5M0 2.5 3.5-1.5" },
  life: { ink: "danger", sign: "M0 2.5-2.7-.3A1.6 1.6 0 0 1 0-1.6 1.6 1.6 0 0 1 2.7-.3Z" },
} as const;
const DROP_ODDS = ["wide", "wide", "wide", "split", "split", "split", "split", "slow", "slow", "life"] as const;

/** A digit is the hits that a brick takes. */
export const LAYOUTS = [
  ["...........", ".111111111.", ".111121111.", ".111111111.", ".11.111.11."],
  [".....2.....", "....121....", "...11111...", "..1112111..", ".111111111.", "12111111121"],
  ["22.........", ".111.......", "..1111.....", "..1111.....", ".111.......", "22....33333"],
  ["...11111...", ".111...111.", "11..232..11", "11..232..11", ".111...111.", "...11111..."],
  ["2.2.2.2.2.2", "1.1.1.1.1.1", "11111111111", "1.1.1.1.1.1", "2.2.2.2.2.2"],
  ["..1.....1..", "...2...2...", "..1111111..", "11131113111", "..1111111..", ".2..2.2..2."],
];

export function wall(level: number): Brick[] {
  const toughening = Math.floor((level - 1) / LAYOUTS.length);
  return (LAYOUTS[(level - 1) % LAYOUTS.length] ?? []).flatMap((line, row) =>
    [...line].flatMap((mark, column) => {
      const box = { x: 7 + 28 * column, y: 20 + 11 * row, width: 26, height: 9 };
      return mark === "." ? [] : [{ ...box, row, hitsLeft: Math.min(3, Number(mark) + toughening) }];
    }),
  );
}

export const ballSpeed = ({ level, rally, timers }: State) =>
  Math.min(TOP_SPEED, 1.9 + 0.25 * level + Math.min(1.2, 0.04 * rally)) * (timers.slow ? 0.7 : 1);
export const halfPaddle = ({ level, timers }: State) => Math.max(16, 25 - level) + Math.min(11, timers.wide / 4);
const upAt = (angle: number) => ({ dx: Math.sin(angle), dy: -Math.cos(angle) });
const inkOf = ({ row }: Brick) => ROW_INKS[row] ?? "text";
const serving = (x: number) => ({
  balls: [{ x, y: PADDLE_Y - RADIUS, ...upAt(x < WIDTH / 2 ? 0.4 : -0.4) }],
  drops: [],
  rally: 0,
  timers: { serve: 150, wide: 0, slow: 0, recoil: 0 },
});

/** Whether the ball is touching a brick, which then takes the hit. */
function strike(state: State, ball: Ball, random: Random): boolean {
  const box = { x: ball.x - RADIUS, y: ball.y - RADIUS, width: 2 * RADIUS, height: 2 * RADIUS };
  const brick = state.bricks.find((brick) => overlap(brick, box));
  if (!brick) return false;
  brick.hitsLeft -= 1;
  state.score += 10;
  burst(state.sparks, ball.x, ball.y, inkOf(brick), brick.hitsLeft ? 3 : 9);
  if (brick.hitsLeft === 0) {
    state.bricks = state.bricks.filter((other) => other !== brick);
    if (random() < 0.14) state.drops.push({ x: brick.x + brick.width / 2, y: brick.y, gift: pick(random, DROP_ODDS) });
  }
  return true;
}

/** In hops shorter than the ball, one axis at a time, so that it passes through nothing. */
function fly(state: State, ball: Ball, random: Random): void {
  const hops = Math.ceil(ballSpeed(state) / 2);
  const hop = ballSpeed(state) / hops;
  for (let left = hops; left > 0; left--) {
    const { x, y } = ball;
    ball.x += ball.dx * hop;
    const atSide = ball.x < RADIUS || ball.x > WIDTH - RADIUS;
    if (atSide || strike(state, ball, random)) Object.assign(ball, { x, dx: -ball.dx });
    ball.y += ball.dy * hop;
    if (ball.y < RADIUS || strike(state, ball, random)) Object.assign(ball, { y, dy: -ball.dy });
    const offset = (ball.x - state.x) / (halfPaddle(state) + RADIUS);
    if (ball.dy > 0 && Math.abs(ball.y - PADDLE_Y - 1) <= RADIUS + 1 && Math.abs(offset) <= 1) {
      // The wobble breaks any orbit that would repeat over a paddle at rest.
      const angle = offset * FLATTEST + between(random, -0.03, 0.03);
      Object.assign(ball, upAt((angle < 0 ? -1 : 1) * clamp(Math.abs(angle), STEEPEST, FLATTEST)));
      state.rally += 1;
      state.timers.recoil = 8;
    }
  }
}

function receive(state: State, gift: Gift): void {
  state.score += 25;
  burst(state.sparks, state.x, PADDLE_Y, GIFTS[gift].ink, 12);
  const [ball] = state.balls;
  if (gift === "life") state.lives = Math.min(5, state.lives + 1);
  else if (gift !== "split") state.timers[gift] = 720;
  else if (ball && state.balls.length < 5) state.balls.push({ ...ball, ...upAt(-0.6) }, { ...ball, ...upAt(0.6) });
}

function step(state: State, input: Input, random: Random): void {
  const { timers } = state;
  for (const name of ["serve", "wide", "slow", "recoil"] as const) timers[name] = Math.max(0, timers[name] - 1);
  state.sparks = drift(state.sparks);
  state.slide += (PADDLE_SPEED * sideways(input) - state.slide) * GRIP;
  state.x = clamp(state.x + state.slide, halfPaddle(state), WIDTH - halfPaddle(state));
  if (timers.serve) {
    state.balls = serving(state.x).balls;
    if (input.held.includes("space")) timers.serve = 0;
    return;
  }
  for (const ball of state.balls) fly(state, ball, random);
  state.balls = state.balls.filter(({ y }) => y < HEIGHT + RADIUS);
  state.drops = state.drops.filter((drop) => {
    drop.y += 0.9;
    const caught = Math.abs(drop.y - PADDLE_Y) < 6 && Math.abs(drop.x - state.x) < halfPaddle(state) + 7;
    if (caught) receive(state, drop.gift);
    return !caught && drop.y < HEIGHT + 5;
  });
  if (state.bricks.length === 0) {
    state.score += 100 * state.level;
    state.level += 1;
    Object.assign(state, serving(state.x), { bricks: wall(state.level) });
  } else if (state.balls.length === 0) {
    state.lives -= 1;
    burst(state.sparks, state.x, PADDLE_Y, "tail", 20, 2);
    if (state.lives === 0) state.over = "lost";
    else Object.assign(state, serving(state.x));
  }
}

/** Where the paddle should be: under the next ball to fall, and off centre so as to send it at a brick. */
function station(state: State): number {
  const speed = ballSpeed(state);
  const [next] = state.balls
    .filter(({ y, dy }) => dy > 0 && y < PADDLE_Y)
    .map(({ x, y, dx, dy }) => {
      const way = (PADDLE_Y - RADIUS - y) / dy;
      return { x: rebounded(x + dx * way, RADIUS, WIDTH - RADIUS), ticks: way / speed };
    })
    .sort((a, b) => a.ticks - b.ticks);
  const drop = state.drops.find(({ y }) => y > 125 && y < PADDLE_Y);
  if (!next) return drop?.x ?? ((state.balls[0]?.x ?? 0) + WIDTH / 2) / 2;
  if (drop && Math.abs(drop.x - state.x) + Math.abs(drop.x - next.x) < PADDLE_SPEED * (next.ticks - 15)) return drop.x;
  const angles = state.bricks.map(({ x, y, width, height }) =>
    Math.atan2(x + width / 2 - next.x, PADDLE_Y - y - height),
  );
  const aim = angles.sort((a, b) => Math.abs(Math.abs(a) - 0.4) - Math.abs(Math.abs(b) - 0.4))[0] ?? 0;
  // Like anyone, Tail judges a fast ball less well.
  const misjudged = 0.3 * speed ** 2 * Math.sin(2.4 * state.rally) ** 3;
  return next.x - clamp(aim / FLATTEST, -0.75, 0.75) * halfPaddle(state) + misjudged;
}

function draw(state: State, pen: Pen): void {
  for (const brick of state.bricks) {
    const { x, y, width, height, hitsLeft } = brick;
    pen.rect(x, y, width, height, inkOf(brick), { radius: 2, alpha: hitsLeft > 1 ? 1 : 0.42 });
    pen.rect(x + 0.5, y + 0.5, width - 1, height - 1, inkOf(brick), { radius: 1.6, stroke: 1 });
    for (let rivet = 0; hitsLeft > 1 && rivet < hitsLeft; rivet++) {
      pen.circle(x + width / 2 + 5 * (rivet - (hitsLeft - 1) / 2), y + height / 2, 1.2, "sunken");
    }
  }
  for (const { x, y, gift } of state.drops) {
    pen.rect(x - 8, y - 5, 16, 10, GIFTS[gift].ink, { radius: 5 });
    pen.path(GIFTS[gift].sign, x, y, "sunken", { stroke: 1.2 });
  }
  const { serve, slow, recoil } = state.timers;
  for (const { x, y, dx, dy } of state.balls) {
    // At rest the dots show where the serve will go, and in flight where the ball has been.
    const gap = serve ? -7 : 0.9 * ballSpeed(state);
    for (let dot = 1; dot <= 5; dot++) {
      const radius = serve ? 0.9 : RADIUS - 0.3 * dot;
      pen.circle(x - dx * gap * dot, y - dy * gap * dot, radius, slow ? "cyan" : "tail", { alpha: 0.55 - 0.09 * dot });
    }
    pen.circle(x, y, RADIUS, "text");
  }
  const [half, top] = [halfPaddle(state), PADDLE_Y + recoil / 4];
  const { x = state.x, y = 0 } = state.balls[0] ?? {};
  const look = Math.atan2(y - top, x - state.x);
  pen.rect(state.x - half, top, 2 * half, 3.5, "tail", { radius: 1.75 });
  drawTail(pen, state.x, top + 7.5, 9, { turn: -Math.PI / 2, gaze: [Math.cos(look), Math.sin(look)] });
  drawSparks(pen, state.sparks);
}

const bricks: Game<State> = {
  start: (random) => {
    const x = WIDTH / 2 + between(random, -20, 20);
    return { ...OPENING, lives: 3, x, slide: 0, bricks: wall(1), sparks: [], ...serving(x) };
  },
  step,
  pilot(state) {
    if (state.timers.serve) return state.timers.serve < 100 ? hold("space") : hold();
    const stopsAt = state.x + (state.slide * (1 - GRIP)) / GRIP;
    return hold(...towards(stopsAt, station(state), PADDLE_SPEED / 2));
  },
  draw,
};
export default bricks;
