import type { Change, Permission } from "../api/types.ts";
import type { ShownState } from "../fleet/members.ts";
import { now, roughlyNow } from "../state/clock.ts";
import { words } from "../words/index.ts";
import { clock } from "../words/numbers.ts";
import { age } from "../words/phrases.ts";
import { Icon, type IconName } from "./Icon.tsx";
import "./ui.css";

export type Tone = "plain" | "good" | "warn" | "danger" | "info";

/** Each state has a shape of its own, so that colour is never the only sign. */
export const STATE_LOOKS: Record<ShownState, { icon: IconName; tone: Tone }> = {
  needs_you: { icon: "alert", tone: "warn" },
  working: { icon: "dot", tone: "good" },
  ready: { icon: "check", tone: "info" },
  failed: { icon: "cross", tone: "danger" },
  crashed: { icon: "broken", tone: "danger" },
  interrupted: { icon: "square", tone: "plain" },
  finished: { icon: "ring", tone: "plain" },
  unreachable: { icon: "unplugged", tone: "plain" },
};

export function StateMark({ state, background = false }: { state: ShownState; background?: boolean }) {
  const { icon, tone } = STATE_LOOKS[state];
  return (
    <span class="state-mark toned" data-tone={tone}>
      <Icon name={background ? "half" : icon} />
    </span>
  );
}

export function TierChip({ permission }: { permission: Pick<Permission, "tier" | "mode"> }) {
  const { tier, mode } = permission;
  const bypass = tier === "bypass";
  return (
    <span class={bypass ? "chip tier filled" : "chip tier"} data-tone={bypass ? "danger" : "plain"}>
      <span class="ellipsis">{tier ? words().tier[tier] : mode}</span>
    </span>
  );
}

export function LineCounts({ changes }: { changes: Pick<Change, "added" | "removed">[] }) {
  const sum = (key: "added" | "removed") => changes.reduce((total, change) => total + change[key], 0);
  if (!sum("added") && !sum("removed")) return null;
  return (
    <span class="line-counts">
      {sum("added") > 0 && <span class="added">+{sum("added")}</span>}{" "}
      {sum("removed") > 0 && <span class="removed">−{sum("removed")}</span>}
    </span>
  );
}

/** Only this text is drawn again each second. */
export function Elapsed({ since }: { since: number }) {
  return <>{clock(now.value - since)}</>;
}

/** Turns with the clock, once a second. A CSS animation would keep the browser busy with every frame. */
export function Spinner() {
  return (
    <span class="spinner" style={{ "--quarters": Math.floor(now.value) % 4 }}>
      <Icon name="spinner" />
    </span>
  );
}

export function Age({ of }: { of: number }) {
  return <time>{age(roughlyNow.value - of)}</time>;
}
