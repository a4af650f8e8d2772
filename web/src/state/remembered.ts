import { type Signal, signal } from "@preact/signals";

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
