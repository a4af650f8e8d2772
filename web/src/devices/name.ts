/** The first that matches counts: most browsers also call themselves Chrome and Safari, and Android is a Linux. */
const BROWSERS = {
  Edge: /Edg/,
  Opera: /OPR/,
  "Samsung Internet": /Samsung/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /AppleWebKit/,
};
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  Mac: /Macintosh/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
};

/** `standalone` is an installed app on iOS, which is paired apart from Safari. */
interface Device {
  userAgent: string;
  maxTouchPoints: number;
  standalone?: boolean;
}

/** What this browser is called in the list of those paired. */
export function deviceName({ userAgent, maxTouchPoints, standalone }: Device): string {
  const among = (names: Record<string, RegExp>) => Object.entries(names).find(([, mark]) => mark.test(userAgent))?.[0];
  const system = among(SYSTEMS);
  // An iPad passes for a Mac.
  const device = system === "Mac" && maxTouchPoints > 1 ? "iPad" : system;
  return [standalone ? "App" : (among(BROWSERS) ?? "Browser"), device].filter(Boolean).join(" on ");
}
