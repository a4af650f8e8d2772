/** The ways into steering that the first screen draws. What they open loads later. */

import { signal } from "@preact/signals";
import type { Session, Verb } from "../api/types.ts";
import { refusalOf } from "../fleet/members.ts";
import { catalog } from "../state/catalog.ts";
import type { Feed } from "../state/feed.ts";
import { Icon } from "../ui/Icon.tsx";
import { lazy } from "../ui/lazy.tsx";
import { lockWords } from "../words/lock.ts";
import { lock, unlocked } from "./act.ts";
import { doubt } from "./attempt.ts";
import "./entries.css";

const Composer = lazy(async () => (await import("./Composer.tsx")).Composer);
const Confirm = lazy(async () => (await import("./Confirm.tsx")).Confirm);
const Sheet = lazy(async () => (await import("./Sheet.tsx")).Sheet);

export type Step = "menu" | Extract<Verb, "set_model" | "set_mode" | "ask" | "screen">;
/** The session whose actions are open. It is kept here, since a card is drawn anew when its state changes. */
export const steered = signal<{ session: Session; step: Step } | null>(null);

export function steer(session: Session | null | undefined, step: Step = "menu"): void {
  steered.value = session ? { session, step } : null;
}

export function SteeringDialogs() {
  const open = steered.value;
  return (
    <>
      {open && <Sheet key={open.session.id} {...open} />}
      {doubt.value && <Confirm />}
    </>
  );
}

let hadControl = false;

/** Someone who only watches gets no composer. Someone who loses control keeps sight of what they were writing. */
export function ComposerSlot({ feed }: { feed: Feed }) {
  if (unlocked.value) hadControl = true;
  return hadControl && catalog.info.value?.privacy !== "stream" ? <Composer feed={feed} /> : null;
}

/** With a `hint` of its keys, it has room for its name too. */
export function ActionsButton({ session, hint }: { session: Session; hint?: string }) {
  const t = lockWords();
  const refuses = refusalOf(session) !== null;
  // Unlocking this tab would not move a machine that refuses.
  const locked = !refuses && lock.value;
  return (
    <button
      type="button"
      class={locked || refuses ? "button to-actions" : "button to-actions unlocked"}
      title={locked ? t.unlockWith(locked.command) : (hint ?? t.actions)}
      aria-label={locked ? t.lockedButton(t.actions) : t.actions}
      aria-haspopup="dialog"
      onClick={() => steer(session)}
    >
      <Icon name={locked ? "lock" : "steer"} />
      {hint && !locked && <span>{t.actions}</span>}
    </button>
  );
}

export function OwnedMark({ session, named = false }: { session: Session; named?: boolean }) {
  const t = lockWords();
  if (!session.owned) return null;
  return (
    <span class={named ? "owned-mark chip" : "owned-mark"} data-tone="info" title={t.ownedHelp}>
      <Icon name="owned" />
      <span class={named ? undefined : "unseen"}>{t.owned}</span>
    </span>
  );
}
