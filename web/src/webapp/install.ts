import { effect } from "@preact/signals";
import { navigate } from "../state/route.ts";
import { language, matches, theme } from "../state/settings.ts";

/** A tab at a desk gains nothing from the worker, and would leave it to whatever next uses this port. */
const wantsWorker = matches("(display-mode: standalone), (pointer: coarse)");

/** The service worker, if this browser has it. Without a secure context there is none. */
export const serviceWorker = async () => navigator.serviceWorker?.getRegistration();

function tintSystemBar(): void {
  const colour = getComputedStyle(document.documentElement).getPropertyValue("--panel");
  document.querySelector("meta[name=theme-color]")?.setAttribute("content", colour);
}

export function startWebApp(): void {
  // A frame later, the theme's colours are in force.
  theme.subscribe(() => void requestAnimationFrame(tintSystemBar));
  navigator.serviceWorker?.addEventListener("message", ({ data }) => navigate(data));
  effect(() => {
    // A private window may refuse, and the page does without.
    if (wantsWorker.value)
      navigator.serviceWorker?.register(`/service-worker.js?language=${language.value}`).catch(() => {});
  });
}
