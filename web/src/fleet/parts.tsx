import type { Member } from "../api/types.ts";
import { Icon } from "../ui/Icon.tsx";
import { Pick } from "../ui/Pick.tsx";
import { fleetWords } from "../words/fleet.ts";
import { chooseMachine, machine, waitsElsewhere } from "./machine.ts";
import { type Hosted, hostName, inFleet, lastSeen, members, ownName } from "./members.ts";
import "./fleet.css";

/** The machine's name. This one's is quieter. */
export function Host({ of }: { of: Hosted }) {
  const name = hostName(of);
  if (!name) return null;
  const local = name === ownName.value;
  return (
    <span
      class="host"
      data-local={local || undefined}
      title={local ? fleetWords().thisOne(name) : fleetWords().on(name)}
    >
      <Icon name="machine" />
      <span class="ellipsis">{name}</span>
    </span>
  );
}

/** Follows a command, which is of no use in another machine's shell. */
export function OnHost({ of }: { of: Hosted }) {
  const name = hostName(of);
  return name ? <span class="on-host">{fleetWords().typedOn(name, !of.host)}</span> : null;
}

export function MachineFilter() {
  if (!inFleet.value) return null;
  const f = fleetWords();
  const waits = waitsElsewhere.value;
  const names = members.value.map(({ name, local }) => [name, local ? f.thisOne(name) : name] as const);
  const showAll = ({ currentTarget }: MouseEvent) => {
    // The button is about to go.
    (currentTarget as Element).parentElement?.querySelector("select")?.focus();
    chooseMachine("");
  };
  return (
    <span class="machine-filter" data-filtering={machine.value || undefined}>
      <Pick label={f.machine} options={[["", f.allMachines], ...names]} value={machine.value} choose={chooseMachine} />
      {waits > 0 && (
        <button type="button" class="chip filled" data-tone="warn" title={f.showAll} onClick={showAll}>
          <Icon name="alert" />
          {waits} <span>{f.needYouElsewhere(waits)}</span>
        </button>
      )}
    </span>
  );
}

const MOST_NAMED = 5;

/** Says which machines a count, a list or a total leaves out. */
export function Missing({ members: missing = [] }: { members?: Member[] }) {
  if (!missing.length) return null;
  const f = fleetWords();
  const others = missing.filter(({ local }) => !local);
  const names = others.slice(0, MOST_NAMED).map((one) => f.aside(one.name, lastSeen(one)));
  const sentences = [
    others.length < missing.length && f.cutOff,
    others.length > 0 && f.missing(names, others.length - names.length),
  ];
  return (
    <p class="missing-machines callout row" data-tone="warn" role="status">
      <Icon name="unplugged" />
      <span>{sentences.filter(Boolean).join(" ")}</span>
    </p>
  );
}
