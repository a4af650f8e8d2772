/** What a game is. It knows nothing of the browser, the clock or chance: the engine hands it all three. */

/** Every game draws on a field of this size, which the engine scales. */
export const WIDTH = 320;
export const HEIGHT = 180;
export const TICKS_PER_SECOND = 60;

export type Key = "left" | "right" | "up" | "down" | "space";

/** One tick's keys. `pressed` went down since the last tick, in order, and `typed` is for a game that takes text. */
export interface Input {
  held: readonly Key[];
  pressed: readonly Key[];
  typed: string;
}

export const NO_INPUT: Input = { held: [], pressed: [], typed: "" };
export const tap = (key: Key): Input => ({ held: [key], pressed: [key], typed: "" });
export const hold = (...held: Key[]): Input => ({ held, pressed: [], typed: "" });

/** The theme's colours, and `tail`, which is that of the Tail who plays. The field itself is `sunken`. */
export const INKS = [
  "tail",
  "sunken",
  "shade",
  "raised",
  "line-strong",
  "faint",
  "text",
  "good",
  "danger",
  "warn",
  "info",
  "magenta",
  "cyan",
] as const;
export type Ink = (typeof INKS)[number];
export type Point = readonly [x: number, y: number];

/** A shape is filled, unless `stroke` gives the width of its outline. */
export interface Look {
  alpha?: number;
  stroke?: number;
}

export interface Pen {
  rect(x: number, y: number, width: number, height: number, ink: Ink, look?: Look & { radius?: number }): void;
  circle(x: number, y: number, radius: number, ink: Ink, look?: Look): void;
  polygon(points: readonly Point[], ink: Ink, look?: Look): void;
  line(points: readonly Point[], ink: Ink, look?: Look): void;
  /** SVG path data, placed at x and y. `turn` is in radians. */
  path(data: string, x: number, y: number, ink: Ink, look?: Look & { scale?: number; turn?: number }): void;
  /** Monospaced, 0.6 of `size` to a letter. `y` is the middle of the line. */
  text(text: string, x: number, y: number, ink: Ink, look?: { size?: number; align?: Align; alpha?: number }): void;
}
export type Align = "left" | "center" | "right";

/** What the engine shows above the field, and all that it knows of a game's state. */
export interface Standing {
  score: number;
  level: number;
  lives?: number;
  over: false | "lost" | "won" | "drawn";
}

export const OPENING: Readonly<Standing> = { score: 0, level: 1, over: false };

/** From 0 up to, and not including, 1. */
export type Random = () => number;

export type Player = "tail" | "person";

/** A state is plain data, so that a seed and the inputs decide a whole game. */
export interface Game<State extends Standing = Standing> {
  /** It takes letters, so N is one of them while a person plays. */
  takesText?: boolean;
  /** Most games are the same for either player. Chess is a replay unless a person plays. */
  start(random: Random, player?: Player): State;
  /** One tick. It changes `state` and nothing else, and is not called once the game is over. */
  step(state: State, input: Input, random: Random): void;
  /** The keys that Tail presses now. It sees what a player sees, and changes nothing. */
  pilot(state: State): Input;
  draw(state: State, pen: Pen): void;
}
