/** Safari ends a composition before the key event, and leaves only key code 229 to tell. */
export const choosingCandidate = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** The up and down arrows go through the fields and links of the element that listens. */
export function moveFocus(event: KeyboardEvent) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.isComposing) return;
  const stops = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("input, a")];
  stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
  event.preventDefault();
}
