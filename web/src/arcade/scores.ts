import type { Signal } from "@preact/signals";
import { rememberedNumber } from "../state/remembered.ts";

const kept = new Map<string, Signal<number>>();

/** The person's high score in a game, which all tabs share. */
export function bestOf(name: string): Signal<number> {
  const best = kept.get(name) ?? rememberedNumber(`best.${name}`, 0, 0, Number.MAX_SAFE_INTEGER);
  kept.set(name, best);
  return best;
}
