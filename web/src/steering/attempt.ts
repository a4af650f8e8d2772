import { signal } from "@preact/signals";
import type { Action, Receipt } from "../api/types.ts";
import { act, obstacleOf, particularsOf } from "./act.ts";

export type Risk = "end" | "takeover" | "force" | "fullAccess";
/** The question that waits for a yes or a no. */
export const doubt = signal<{ risk: Risk; particulars: string | null; settle: (yes: boolean) => void } | null>(null);

function agreed(risk: Risk, particulars: string | null = null): Promise<boolean> {
  doubt.peek()?.settle(false);
  return new Promise((resolve) => {
    const settle = (yes: boolean) => {
      doubt.value = null;
      resolve(yes);
    };
    doubt.value = { risk, particulars, settle };
  });
}

/** Carries out an action, with each confirmation that it needs. Null if the person declines one. */
export async function attempt(action: Action): Promise<Receipt | null> {
  const endsProcess = action.type === "end" || action.type === "takeover";
  return endsProcess && !(await agreed(action.type)) ? null : insist(action);
}

/** The server knows what is busy and what is full access, so the flags are set only after it has refused. */
async function insist(action: Action): Promise<Receipt | null> {
  try {
    return await act(action);
  } catch (error) {
    const obstacle = obstacleOf(error);
    if (obstacle === "busy" && action.type === "takeover" && !action.force)
      return (await agreed("force", particularsOf(error))) ? insist({ ...action, force: true }) : null;
    if (obstacle === "full_access" && !("confirm" in action))
      return (await agreed("fullAccess", particularsOf(error))) ? insist({ ...action, confirm: true } as Action) : null;
    throw error;
  }
}
