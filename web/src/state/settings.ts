import { type Signal, signal } from "@preact/signals";

/** A choice that this browser remembers and all its tabs share. The first option is the default. */
function remembered<const T>(name: string, options: readonly [T, ...T[]]): Signal<T> {
  const key = `tailtower.${name}`;
  const stored = () => options.find((option) => String(option) === localStorage.getItem(key)) ?? options[0];
  const choice = signal<T>(stored());
  choice.subscribe((value) => {
    if (value !== stored()) localStorage.setItem(key, String(value));
  });
  addEventListener("storage", (event) => {
    if (event.key === key) choice.value = stored();
  });
  return choice;
}

function matches(query: string): Signal<boolean> {
  const media = matchMedia(query);
  const result = signal(media.matches);
  media.addEventListener("change", () => {
    result.value = media.matches;
  });
  return result;
}

export const language = remembered("language", navigator.language.startsWith("zh") ? ["zh", "en"] : ["en", "zh"]);
export const theme = remembered("theme", ["matrix", "paper"]);
export const showEmpty = remembered("showEmpty", [false, true]);
export const showSystem = remembered("showSystem", [false, true]);

/** Room for the picker beside a session, and for the console beside the conversation. */
export const roomForPicker = matches("(min-width: 760px)");
export const roomForConsole = matches("(min-width: 1200px)");
