/** The rules that every game keeps. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { Match } from "../../tests/trials.ts";
import { type Game, INKS, type Input, type Pen, type Random, type Standing } from "./game.ts";
import { KEY_OF } from "./keys.ts";
import { pick, seeded } from "./random.ts";

const NAMES = readdirSync(new URL("games", import.meta.url)).flatMap((file) => file.match(/^[a-z]+(?=\.ts$)/) ?? []);
const TICKS = 900;
const MOST_PEN_CALLS = 1000;

function mash(random: Random): Input {
  const pressed = Object.values(KEY_OF).filter(() => random() < 0.08);
  const held = Object.values(KEY_OF).filter((key) => pressed.includes(key) || random() < 0.3);
  return { held, pressed, typed: random() < 0.3 ? pick(random, [..."gitlsN -|<猫😀", "ls -la"]) : "" };
}

const allFinite = (value: unknown): boolean =>
  typeof value === "number"
    ? Number.isFinite(value)
    : !value || typeof value !== "object" || Object.values(value).every(allFinite);

/** Draws with a pen that refuses what a canvas would throw at, or silently leave out. */
function checkPicture(game: Game, state: Standing): void {
  let calls = 0;
  function check(...given: unknown[]) {
    calls += 1;
    if (!allFinite(given) || !INKS.some((ink) => given.includes(ink))) assert.fail(`drew ${JSON.stringify(given)}`);
  }
  const pen: Pen = {
    rect: (...given) => check(...given, Math.sqrt(given[5]?.radius ?? 0)),
    circle: (...given) => check(...given, Math.sqrt(given[2])),
    polygon: check,
    line: check,
    path: check,
    text: check,
  };
  game.draw(state, pen);
  assert.ok(calls > 0 && calls <= MOST_PEN_CALLS, `${calls} pen calls`);
}

function checkStanding({ score, level, lives = 0 }: Standing): void {
  assert.ok(
    [score, level - 1, lives].every((n) => Number.isSafeInteger(n) && n >= 0),
    `${score}, ${level}, ${lives}`,
  );
}

test("there are ten games", () => {
  assert.equal(NAMES.length, 10, NAMES.join());
});

for (const name of NAMES) {
  const game: Game = (await import(`./games/${name}.ts`)).default;

  test(`${name}: a seed decides the game, whatever is drawn or asked of the pilot`, () => {
    const [plain, watched] = [new Match(game, 5), new Match(game, 5)];
    for (let tick = 0; tick < TICKS && !plain.state.over; tick++) {
      plain.tick();
      watched.tick();
      checkStanding(watched.state);
      if (tick % 53 || watched.state.over) continue;
      const before = structuredClone(watched.state);
      game.pilot(watched.state);
      checkPicture(game, watched.state);
      assert.deepEqual(watched.state, before);
    }
    assert.deepEqual(watched.state, plain.state);
  });

  test(`${name}: a person starts from nothing, and no mashing of keys breaks it`, () => {
    for (const seed of [1, 2, 3]) {
      const random = seeded(seed);
      const match = new Match(game, seed, "person");
      assert.deepEqual([match.state.score, match.state.over], [0, false]);
      checkPicture(game, match.state);
      while (match.ticks < TICKS && !match.state.over) {
        match.tick(mash(random));
        checkStanding(match.state);
        if (match.ticks % 23 === 0 || match.state.over) checkPicture(game, match.state);
      }
    }
  });
}
