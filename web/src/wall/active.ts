import type { Session } from "../api/types.ts";
import { isUnreachable, memberOf } from "../fleet/members.ts";
import { isActive, isLive } from "../state/catalog.ts";
import { roughlyNow } from "../state/clock.ts";

/** How long an agent that crashed, failed, was interrupted or went out of reach stays in view. */
const STOPPED_SECONDS = 600;

/** Active, or stopped so lately that it would be missed. */
export function inPlay(session: Session): boolean {
  if (isLive(session)) return true;
  if (isUnreachable(session)) return roughlyNow.value - (memberOf(session)?.last_seen ?? 0) < STOPPED_SECONDS;
  if (session.state === "finished" || session.empty) return false;
  return isActive(session) || roughlyNow.value - (session.updated ?? 0) < STOPPED_SECONDS;
}
