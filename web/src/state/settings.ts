import { computed, type Signal, signal } from "@preact/signals";
import { remembered, rememberedNumber, rememberedSwitch } from "./remembered.ts";

export function matches(query: string): Signal<boolean> {
  const media = matchMedia(query);
  const result = signal(media.matches);
  media.addEventListener("change", () => {
    result.value = media.matches;
  });
  return result;
}

export const language = remembered("language", navigator.language.startsWith("zh") ? ["zh", "en"] : ["en", "zh"]);
export const THEMES = ["matrix", "amber", "red", "ice", "dracula", "neon", "paper"] as const;
export const theme = remembered("theme", THEMES);
export const showEmpty = rememberedSwitch("showEmpty", false);
export const showSystem = rememberedSwitch("showSystem", false);
export const showHidden = rememberedSwitch("showHidden", false);
export const followMode = rememberedSwitch("followMode", true);
/** Off is the plain docked console. */
export const consoleOnStage = rememberedSwitch("consoleOnStage", true);
export const REPLAY_SPEEDS = [0.5, 1, 2, 4, 8, 16, 32] as const;
export const replaySpeed = rememberedNumber("replaySpeed", 4, 0.25, 64);

export const showTail = rememberedSwitch("tail", true);
export const heat = rememberedSwitch("heat", true);
export const sparkline = rememberedSwitch("sparkline", true);
export const cursor = rememberedSwitch("cursor", true);
export const glitch = rememberedSwitch("glitch", true);
export const rain = rememberedSwitch("rain", false);
export const boot = rememberedSwitch("boot", true);
/** In percent. */
export const strength = rememberedNumber("strength", 60, 0, 100);

const reducedMotion = matches("(prefers-reduced-motion: reduce)");
export const tabHidden = signal(document.hidden);
document.addEventListener("visibilitychange", () => {
  tabHidden.value = document.hidden;
});
/** Whether anything may move for show. Style sheets read it as `:root[data-motion]`. */
export const motion = computed(() => strength.value > 0 && !reducedMotion.value && !tabHidden.value);
