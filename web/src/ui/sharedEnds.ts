/** How many items two sequences share at their start and, of the rest, at their end. */
export function sharedEnds(old: string | string[], fresh: string | string[]): { head: number; tail: number } {
  const shortest = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === fresh[head]) head += 1;
  while (head + tail < shortest && old.at(-1 - tail) === fresh.at(-1 - tail)) tail += 1;
  return { head, tail };
}
