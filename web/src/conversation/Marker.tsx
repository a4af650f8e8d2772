import type { Event } from "../api/types.ts";
import type { Tone } from "../ui/badges.tsx";
import { Icon, type IconName } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { compact } from "../words/numbers.ts";
import { paneWords } from "../words/panes.ts";
import { faultWords } from "../words/phrases.ts";

type Look = [tone: Tone, icon: IconName, ...parts: (string | false | null)[]];

function lookOf(event: Event): Look | null {
  const t = words();
  switch (event.kind) {
    case "turn_start":
      return ["plain", "dot", paneWords().turnStart];
    case "turn_end":
      return event.reason === "failed"
        ? ["danger", "cross", t.turnEnd.failed]
        : ["warn", "square", t.turnEnd[event.reason]];
    case "compaction": {
      const sizes = [event.before, event.after].map((tokens) => (tokens === null ? "?" : compact(tokens)));
      const known = event.before !== null || event.after !== null;
      return ["info", "compact", t.compacted[event.trigger ?? "auto"], known && sizes.join(" → ")];
    }
    case "problem": {
      const fault = t.providerFault + t.colon + faultWords(event.fault, event.status);
      return [event.retrying ? "warn" : "danger", "alert", fault, event.retrying && t.retrying];
    }
    case "permission": {
      if (event.alert) return ["danger", "alert", t.bypassAlert, event.mode];
      const tier = t.permissions + t.colon + (event.tier ? t.tier[event.tier] : event.mode);
      return [event.tier === "bypass" ? "danger" : "plain", "shield", tier, event.tier && event.mode];
    }
    case "approval":
      return ["warn", "shield", t.approval, event.tool, t.decision[event.decision], event.reason];
    case "unreadable":
      return ["warn", "alert", t.damage[event.damage]];
    default:
      return null;
  }
}

/** Something that happened to the session, rather than in it. */
export function Marker({ event }: { event: Event }) {
  const look = lookOf(event);
  const loud = (event.kind === "permission" && event.alert) || (event.kind === "problem" && !event.retrying);
  return look && <Line look={look} loud={loud} />;
}

export function InheritedMarker() {
  return <Line look={["info", "branch", words().inherited]} loud={false} />;
}

function Line({ look: [tone, icon, ...parts], loud }: { look: Look; loud: boolean }) {
  return (
    <p class={loud ? "marker row toned callout" : "marker row toned"} data-tone={tone}>
      <Icon name={icon} />
      <span>{parts.filter(Boolean).join(" · ")}</span>
    </p>
  );
}
