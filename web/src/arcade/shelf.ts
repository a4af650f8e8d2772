import { rememberedNumber } from "../state/remembered.ts";
import type { Shelf } from "./cabinet.ts";
import type { Game } from "./game.ts";

// A game's file is one word in lower case. Its tests have a dot in their names, and its parts are in a folder.
const files = import.meta.glob<Game>(["./games/*.ts", "!./games/*.*.ts"], { import: "default" });

export const shelf: Shelf = Object.entries(files).map(([path, load]) => {
  const name = path.slice("./games/".length, -".ts".length);
  return { name, load, best: rememberedNumber(`best.${name}`, 0, 0, Number.MAX_SAFE_INTEGER) };
});
