const MOST_GAPS = 4;
const STEPS = [1, 2, 2.5, 5, 10];

/** Round values from zero, the last of which is at least `most`. */
export function ticks(most: number): number[] {
  if (!(most > 0)) return [0, 1];
  const power = 10 ** Math.floor(Math.log10(most / MOST_GAPS));
  const step = (STEPS.find((one) => one * power * MOST_GAPS >= most) ?? 10) * power;
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, place) => place * step);
}
