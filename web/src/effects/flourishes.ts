import type { Feed } from "../state/feed.ts";
import { boot, glitch, motion } from "../state/settings.ts";
import "./effects.css";

const BOOT_MS = 1200;
const GLITCH_MS = 400;

/** Marks the page for a while, for the style sheet to play an effect. */
function play(name: string, milliseconds: number): void {
  const { classList } = document.documentElement;
  if (!motion.peek() || classList.contains(name)) return;
  classList.add(name);
  setTimeout(() => classList.remove(name), milliseconds);
}

/** Once a tab. The page is usable from its first frame all the same. */
export function playBoot(): void {
  if (boot.peek() && !sessionStorage.getItem("tailtower.booted")) play("booting", BOOT_MS);
  sessionStorage.setItem("tailtower.booted", "true");
}

export function glitchOnFailure(feed: Feed): () => void {
  return feed.onEvent((event) => {
    const failed = event.kind === "problem" || (event.kind === "result" && event.outcome === "failed");
    if (failed && glitch.peek()) play("glitching", GLITCH_MS);
  });
}
