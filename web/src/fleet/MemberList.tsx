import type { Member } from "../api/types.ts";
import { catalog, isLive } from "../state/catalog.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Icon } from "../ui/Icon.tsx";
import { fleetWords } from "../words/fleet.ts";
import { hostName, members, unreachableWords } from "./members.ts";

export function MemberList({ close }: { close: () => void }) {
  return (
    <Dialog class="members" title={fleetWords().machines} onClose={close}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <ul class="dialog-body" tabIndex={0}>
        {members.value.map((member) => (
          <Row key={member.name} member={member} />
        ))}
      </ul>
    </Dialog>
  );
}

function Row({ member }: { member: Member }) {
  const f = fleetWords();
  const { name, local, reachable, steerable, problem } = member;
  const live = catalog.sessions.value.filter((session) => isLive(session) && hostName(session) === name);
  const waits = live.filter(({ state }) => state === "needs_you").length;
  const standing = local ? f.connected[reachable ? "yes" : "no"] : reachable ? f.reachable : unreachableWords(member);
  const facts = [f.atWork(live.length - waits, waits), !local && f.steerable[steerable ? "yes" : "no"]];
  return (
    <li data-tone={reachable ? "good" : "warn"}>
      <p class="row">
        <Icon name={reachable ? "machine" : "unplugged"} />
        <strong class="ellipsis">{local ? f.thisOne(name) : name}</strong>
        <span class="toned push">{standing}</span>
      </p>
      {(local || reachable) && <p class="aside">{facts.filter(Boolean).join(" · ")}</p>}
      {problem && <p class="aside toned">{problem}</p>}
    </li>
  );
}
