import type { Random } from "./game.ts";

/** A Weyl sequence through an integer hash: the same seed gives the same game. */
export function seeded(seed: number): Random {
  let count = seed | 0;
  return () => {
    count = (count + 0x9e3779b9) | 0;
    const once = Math.imul(count ^ (count >>> 16), 0x21f0aaad);
    const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
    return ((twice ^ (twice >>> 15)) >>> 0) / 2 ** 32;
  };
}

export const between = (random: Random, least: number, most: number) => least + random() * (most - least);
export const pick = <T>(random: Random, choices: readonly T[]) => choices[Math.floor(random() * choices.length)] as T;
export const shuffled = <T>(random: Random, items: readonly T[]) =>
  items
    .map((item) => ({ item, place: random() }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
