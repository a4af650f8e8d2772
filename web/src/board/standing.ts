import type { AttentionKind, Session } from "../api/types.ts";
import { STATE_LOOKS } from "../ui/badges.tsx";
import type { IconName } from "../ui/Icon.tsx";

/** The states, most pressing first, with three told apart: an ending that nobody has seen, a reboot, and a machine out of reach. */
export const STANDINGS = [
  "needs_you",
  "crashed",
  "failed",
  "interrupted",
  "working",
  "unreachable",
  "unseen",
  "ready",
  "rebooted",
  "finished",
] as const;
export type Standing = (typeof STANDINGS)[number];

export function standingOf({ state, reason, unseen }: Session): Standing {
  if (reason === "rebooted" || reason === "unreachable") return reason;
  return unseen && (state === "ready" || state === "finished") ? "unseen" : state;
}

type Look = { icon: IconName; tone: string };

export const LOOKS: Record<Standing, Look> = {
  ...STATE_LOOKS,
  unseen: { icon: "flag", tone: "info" },
  rebooted: { icon: "power", tone: "plain" },
};
const WAIT_LOOKS: Record<AttentionKind, Look> = {
  permission: { icon: "lock", tone: "warn" },
  question: { icon: "question", tone: "info" },
  plan: { icon: "plan", tone: "info" },
  quota: { icon: "hourglass", tone: "account" },
  sign_in: { icon: "key", tone: "account" },
};

/** Each reason to look has a shape of its own, and the attributes by which the style sheet frames it. */
export function lookOf(session: Session) {
  const standing = standingOf(session);
  const { icon, tone } = session.attention ? WAIT_LOOKS[session.attention.kind] : LOOKS[standing];
  return { icon, attributes: { "data-standing": standing, "data-tone": tone } };
}
