import type { Cabinet } from "./cabinet.ts";
import { KEY_OF } from "./keys.ts";

/** AltGr comes as Ctrl and Alt on Windows, and types a letter. */
export const isChord = (event: KeyboardEvent) =>
  (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");

/** A key on the field while a person plays. Chords, Tab and the function keys stay the page's and the browser's. */
export function keyDown(cabinet: Cabinet, event: KeyboardEvent): void {
  // macOS reports no key's release while Cmd is down.
  if (event.metaKey) cabinet.keys.release();
  if (isChord(event) || event.isComposing) return;
  const key = KEY_OF[event.key];
  const letter = event.key.length === 1;
  if (!key && !letter && event.key !== "PageDown") return;
  event.preventDefault();
  event.stopPropagation();
  if (event.repeat) return;
  const takesText = cabinet.match.value?.game.takesText;
  if (letter && takesText) cabinet.keys.type(event.key);
  if (key) cabinet.press(key);
  else if (!letter || (!takesText && (event.code === "KeyN" || event.key.toLowerCase() === "n"))) cabinet.next();
}

export function keyUp(cabinet: Cabinet, event: KeyboardEvent): void {
  const key = KEY_OF[event.key];
  if (key) cabinet.keys.up(key);
}
