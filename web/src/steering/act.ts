import { computed } from "@preact/signals";
import { ApiError, controlled, failedWith, messageOf } from "../api/client.ts";
import type { Action, Obstacle, Receipt } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { lockWords } from "../words/lock.ts";

/** Longer than the server lets a start or a consultation take, so that its own account of a failure comes first. */
const ACTION_LIMIT_MS = 900_000;

/** Why this tab cannot act. Null if it can, and also until the server has said. */
export const lock = computed(() => catalog.info.value?.lock ?? null);
export const unlocked = computed(() => catalog.info.value?.lock === null);

/** Carries out one action. What it throws is for `obstacleOf` and `whyFailed`. */
export const act = (action: Action) => controlled<Receipt>("actions", action, ACTION_LIMIT_MS);

const failureOf = (error: unknown) => (error instanceof ApiError ? error.failure : null);
export const obstacleOf = (error: unknown) => failureOf(error)?.obstacle ?? null;
/** What the server has to say beyond the obstacle, such as which other sessions would end. */
export const particularsOf = (error: unknown) => (failureOf(error)?.stock ? null : messageOf(error));
export const obstacleWords = (obstacle: Obstacle) => lockWords().obstacle[obstacle];

/** Of a request that changes nothing, so that there is no effect to wonder about. */
export function whyUnloaded(error: unknown): string {
  const obstacle = obstacleOf(error);
  return obstacle && !particularsOf(error) ? obstacleWords(obstacle) : messageOf(error);
}

/** One line for a person. */
export function whyFailed(error: unknown): string {
  const t = lockWords();
  if (!(error instanceof ApiError)) return t.noAnswer;
  if (failedWith(error, 401)) return t.tokenVoid;
  return whyUnloaded(error);
}
