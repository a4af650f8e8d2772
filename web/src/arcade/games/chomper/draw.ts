import { drawTail } from "../../figures.ts";
import type { Ink, Pen, Point } from "../../game.ts";
import { STEPS } from "../../geometry.ts";
import { drawSparks } from "../../sparks.ts";
import type { Bug, Chomper } from "../chomper.ts";
import { placeOf, TILES, WALLS, type Walker, whereIs } from "./maze.ts";

/** Ticks that play stands still before a life, after it, and after the last pellet. */
export const PAUSE = 90;
const CELL = 10;
const BUG_INKS: Ink[] = ["danger", "magenta", "cyan", "warn"];
const SHELL = "M-4 0a3.6 3.1 0 1 0 7.2 0a3.6 3.1 0 1 0-7.2 0";
const LEGS = [
  "M-3.6-4-1.4 0-2.2 4.2M1.2-4.2 .2 0 2.4 4M3-1 5-2.4M3 1 5 2.4",
  "M-2.2-4.2-1.4 0-3.6 4M2.4-4 .2 0 1.2 4.2M3-1 5-2.4M3 1 5 2.4",
];
const EYES = "M.4-1.2a.9.9 0 1 0 1.8 0a.9.9 0 1 0-1.8 0M.4 1.2a.9.9 0 1 0 1.8 0a.9.9 0 1 0-1.8 0";
export const onField = ([x, y]: Point): [number, number] => [10 + x * CELL, 10 + y * CELL];
const turnOf = ({ heading }: Walker) => Math.atan2(STEPS[heading][1], STEPS[heading][0]);

function drawBug(pen: Pen, bug: Bug, ink: Ink, fright: number): void {
  const at = onField(whereIs(bug));
  const look = { turn: turnOf(bug), scale: 1.15 };
  if (bug.mood !== "eaten") {
    const pale = bug.mood === "scared" && (fright > 100 || fright % 30 < 15);
    pen.path(LEGS[Math.round(bug.along * 2) % 2] as string, ...at, pale ? "faint" : ink, { ...look, stroke: 0.8 });
    pen.path(SHELL, ...at, pale ? "sunken" : ink, look);
    if (pale) pen.path(SHELL, ...at, "faint", { ...look, stroke: 0.8 });
  }
  pen.path(EYES, ...at, bug.mood === "hunting" ? "sunken" : "text", look);
}

export function draw(state: Chomper, pen: Pen): void {
  const { tail, pause } = state;
  const origin = onField([0, 0]);
  pen.path(WALLS, ...origin, pause.ticks && pause.cause === "cleared" ? "tail" : "info", {
    scale: CELL,
    stroke: 0.52,
    alpha: 0.55,
  });
  pen.path(WALLS, ...origin, "raised", { scale: CELL, stroke: 0.36 });
  pen.line([onField([14.45, 6]), onField([15.55, 6])], "faint");
  state.pellets.forEach((there, cell) => {
    if (!there) return;
    if (TILES[cell] === "o") pen.circle(...onField(placeOf(cell)), 3 + 0.5 * Math.sin(state.clock / 9), "warn");
    else pen.circle(...onField(placeOf(cell)), 1.05, "text", { alpha: 0.75 });
  });
  for (const [index, bug] of state.bugs.entries()) drawBug(pen, bug, BUG_INKS[index] as Ink, state.fright);
  const at = onField(whereIs(tail));
  const size = pause.cause === "caught" ? pause.ticks / PAUSE : 1;
  if (pause.ticks && pause.cause === "ready")
    pen.circle(...at, 7 + pause.ticks / 8, "tail", { stroke: 1, alpha: pause.ticks / PAUSE });
  if (size)
    drawTail(pen, ...at, 11 * size, {
      turn: turnOf(tail) + 9 * (1 - size),
      squash: 1 + 0.22 * Math.sin(Math.PI * tail.along),
      gaze: STEPS[state.wish],
    });
  if (state.prize)
    pen.text(String(state.prize.worth), ...onField(state.prize.at), "text", { size: 9, align: "center" });
  drawSparks(pen, state.sparks);
}
