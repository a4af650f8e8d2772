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

export const obstacleOf = (error: unknown): Obstacle | null => (error instanceof ApiError ? error.obstacle : null);
export const obstacleWords = (obstacle: Obstacle) => lockWords().obstacle[obstacle];

/** Of a request that changes nothing, so that there is no effect to wonder about. */
export const whyUnloaded = (error: unknown) => (obstacleOf(error) ? whyFailed(error) : messageOf(error));

/** One line for a person. */
export function whyFailed(error: unknown): string {
  const t = lockWords();
  if (!(error instanceof ApiError)) return t.noAnswer;
  if (failedWith(error, 401)) return t.tokenVoid;
  // The server's line can name the command to install, or the limit.
  const named = error.obstacle === "agent_missing" || error.obstacle === "unsupported";
  return error.obstacle && !named ? obstacleWords(error.obstacle) : messageOf(error);
}
