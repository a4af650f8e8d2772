import { computed, type Signal, signal } from "@preact/signals";

/** A value that this browser remembers and all its tabs share. Only a change is stored, so a default can move. */
function stored<T>(name: string, parse: (text: string | null) => T): Signal<T> {
  const key = `tailtower.${name}`;
  const read = () => parse(localStorage.getItem(key));
  const value = signal<T>(read());
  value.subscribe((next) => {
    if (next === read()) return;
    try {
      if (next === "") localStorage.removeItem(key);
      else localStorage.setItem(key, String(next));
    } catch {
      // Past the browser's quota, it lasts as long as the tab.
    }
  });
  addEventListener("storage", (event) => {
    if (event.key === key) value.value = read();
  });
  return value;
}

/** One of a few options. The first is the default. */
export function remembered<const T>(name: string, options: readonly [T, ...T[]]): Signal<T> {
  return stored(name, (text) => options.find((option) => String(option) === text) ?? options[0]);
}

export function rememberedNumber(name: string, usual: number, least: number, most: number): Signal<number> {
  return stored(name, (text) => (text && Number(text) >= least && Number(text) <= most ? Number(text) : usual));
}

export const rememberedText = (name: string) => stored(name, (text) => text ?? "");
export const rememberedSwitch = (name: string, usual: boolean) => remembered(name, [usual, !usual]);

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
