import type { Link } from "../api/types.ts";
import { Icon } from "../ui/Icon.tsx";
import { messengerWords, placeName } from "../words/messenger.ts";

const LOOKS = {
  connecting: { icon: "ring", tone: "plain" },
  up: { icon: "dot", tone: "good" },
  down: { icon: "cross", tone: "danger" },
  elsewhere: { icon: "pause", tone: "warn" },
  mute: { icon: "alert", tone: "warn" },
} as const;

export function LinkState({ link, named = false }: { link: Link; named?: boolean }) {
  const state = link.state === "up" && link.problem ? "mute" : link.state;
  const { icon, tone } = LOOKS[state];
  return (
    <span class="chip" data-tone={tone}>
      <Icon name={icon} />
      {named && `${placeName(link.platform)} · `}
      {messengerWords().link[state]}
    </span>
  );
}
