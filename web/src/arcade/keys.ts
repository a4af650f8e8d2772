import type { Input, Key } from "./game.ts";

export const KEY_OF: Record<string, Key> = {
  ArrowLeft: "left",
  ArrowUp: "up",
  ArrowDown: "down",
  ArrowRight: "right",
  " ": "space",
};

/** What a person has done since the last tick. */
export class Keys {
  readonly #held = new Set<Key>();
  #pressed: Key[] = [];
  #typed = "";

  down(key: Key): void {
    this.#held.add(key);
    this.#pressed.push(key);
  }

  up(key: Key): void {
    this.#held.delete(key);
  }

  type(text: string): void {
    this.#typed += text;
  }

  release(): void {
    this.#held.clear();
    this.take();
  }

  /** A key that went down and up between two ticks is held for one. */
  take(): Input {
    const input = { held: [...new Set([...this.#held, ...this.#pressed])], pressed: this.#pressed, typed: this.#typed };
    this.#pressed = [];
    this.#typed = "";
    return input;
  }
}
