const compactFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const dollarFormat = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

export const compact = (n: number) => compactFormat.format(n);
export const exact = (n: number) => n.toLocaleString("en");
/** In English, with a noun whose plural takes an s. */
export const count = (n: number, noun: string) => `${exact(n)} ${noun}${n === 1 ? "" : "s"}`;
export const dollars = (usd: number) => (usd > 0 && usd < 0.005 ? "<$0.01" : dollarFormat.format(usd));

export function clock(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  const minutes = Math.floor(whole / 60);
  const two = (n: number) => String(n % 60).padStart(2, "0");
  return minutes >= 60 ? `${Math.floor(minutes / 60)}:${two(minutes)}:${two(whole)}` : `${minutes}:${two(whole)}`;
}
