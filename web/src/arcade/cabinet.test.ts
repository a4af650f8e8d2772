import assert from "node:assert/strict";
import { test } from "node:test";
import { signal } from "@preact/signals";
import { Cabinet, GUARD_TICKS, TAIL_LINGERS_TICKS, TAIL_PLAYS_TICKS } from "./cabinet.ts";
import { type Game, type Input, type Player, type Standing, tap } from "./game.ts";
import { keyDown, keyUp } from "./keyboard.ts";

interface Tally extends Standing {
  player?: Player;
  last?: Input;
}

/** Up scores and down loses. */
const tally: Game<Tally> = {
  start: (_, player) => ({ score: 0, level: 1, over: false, player }),
  step(state, input) {
    state.last = input;
    if (input.pressed.includes("up")) state.score += 1;
    if (input.pressed.includes("down")) state.over = "lost";
  },
  pilot: () => tap("up"),
  draw() {},
};

async function open(load = async (): Promise<Game> => tally, seed = 1) {
  const cabinet = new Cabinet(
    ["a", "b", "c"].map((name) => ({ name, load, best: signal(0) })),
    seed,
  );
  await cabinet.load();
  return cabinet;
}

const stateOf = (cabinet: Cabinet) => cabinet.match.value?.state as Tally;

/** Whether the game kept the key from the page. */
function press(cabinet: Cabinet, key: string, more = {}): boolean {
  const event = Object.assign(new Event("keydown", { cancelable: true }), { key, getModifierState: () => false }, more);
  keyDown(cabinet, event as unknown as KeyboardEvent);
  cabinet.advance(1);
  return event.defaultPrevented && event.cancelBubble;
}

test("Tail takes another game after a while, and after the end", async () => {
  const cabinet = await open();
  const first = cabinet.entry.value;
  cabinet.advance(TAIL_PLAYS_TICKS - 1);
  assert.equal(cabinet.entry.value, first);
  cabinet.advance(1);
  const second = cabinet.entry.value;
  assert.notEqual(second, first);
  await cabinet.load();
  stateOf(cabinet).over = "lost";
  cabinet.advance(TAIL_LINGERS_TICKS - 1);
  assert.equal(cabinet.entry.value, second);
  cabinet.advance(1);
  assert.ok(![first, second].includes(cabinet.entry.value));
});

test("only the person's points are a best, and they count before the game ends", async () => {
  const cabinet = await open();
  const { best } = cabinet.entry.value;
  cabinet.advance(50);
  assert.deepEqual([cabinet.score.value, best.value], [50, 0]);
  cabinet.handOver();
  assert.equal(stateOf(cabinet).player, "person");
  press(cabinet, "ArrowUp");
  press(cabinet, "ArrowUp");
  assert.deepEqual([cabinet.score.value, best.value, cabinet.beatBest.value], [2, 2, true]);
  cabinet.handBack();
  cabinet.advance(50);
  cabinet.handOver();
  press(cabinet, "ArrowUp");
  assert.deepEqual([cabinet.score.value, best.value, cabinet.beatBest.value], [1, 2, false]);
});

test("space plays again only after the guard, and the person's game is never changed for them", async () => {
  const cabinet = await open();
  const entry = cabinet.entry.value;
  cabinet.handOver();
  press(cabinet, "ArrowDown");
  press(cabinet, " ");
  assert.equal(cabinet.over.value, "lost");
  cabinet.advance(GUARD_TICKS + TAIL_PLAYS_TICKS);
  press(cabinet, " ");
  assert.deepEqual([cabinet.over.value, cabinet.entry.value, stateOf(cabinet).last?.pressed], [false, entry, []]);
});

test("a pause lets go of the keys and keeps the match", async () => {
  const cabinet = await open();
  cabinet.handOver();
  press(cabinet, "ArrowUp");
  cabinet.pause();
  cabinet.advance(10);
  assert.equal(cabinet.match.value?.ticks, 1);
  cabinet.resume();
  cabinet.advance(1);
  assert.deepEqual([cabinet.score.value, stateOf(cabinet).last?.held], [1, []]);
});

test("a key is pressed once and held until it is let go, however brief", async () => {
  const cabinet = await open();
  cabinet.handOver();
  press(cabinet, "ArrowLeft");
  press(cabinet, "ArrowLeft", { repeat: true });
  assert.deepEqual(stateOf(cabinet).last, { held: ["left"], pressed: [], typed: "" });
  keyUp(cabinet, { key: "ArrowLeft" } as KeyboardEvent);
  cabinet.press("right");
  cabinet.keys.up("right");
  cabinet.advance(1);
  assert.deepEqual(stateOf(cabinet).last, tap("right"));
});

test("single keys are the game's, and chords, Tab and an input method's are not", async () => {
  const cabinet = await open();
  cabinet.handOver();
  assert.ok(press(cabinet, "?") && press(cabinet, " "));
  assert.ok(!press(cabinet, "Tab") && !press(cabinet, "F5"));
  for (const flag of ["ctrlKey", "altKey", "metaKey", "isComposing"])
    assert.ok(!press(cabinet, "ArrowUp", { [flag]: true }));
  assert.equal(cabinet.score.value, 0);
});

test("N changes the game, unless it is a letter", async () => {
  for (const takesText of [false, true]) {
    const cabinet = await open(async () => ({ ...tally, takesText }));
    const first = cabinet.entry.value;
    cabinet.handOver();
    press(cabinet, "n");
    assert.equal(cabinet.entry.value === first, takesText);
    if (!takesText) continue;
    assert.equal(stateOf(cabinet).last?.typed, "n");
    press(cabinet, "|", { ctrlKey: true, altKey: true, getModifierState: (name: string) => name === "AltGraph" });
    assert.equal(stateOf(cabinet).last?.typed, "|");
    press(cabinet, "PageDown");
    assert.notEqual(cabinet.entry.value, first);
  }
});

test("a game that does not load says so, and one that comes late is not shown", async () => {
  const late = Promise.withResolvers<Game>();
  const loads = [Promise.reject(new Error("offline")), late.promise, Promise.resolve(tally)];
  const cabinet = await open(() => loads.shift() as Promise<Game>);
  assert.ok(cabinet.failed.value);
  const slow = cabinet.next();
  await cabinet.next();
  late.resolve({ ...tally });
  await slow;
  assert.ok(cabinet.match.value?.game === tally && !cabinet.failed.value);
});
