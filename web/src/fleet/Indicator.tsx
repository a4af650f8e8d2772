import { useState } from "preact/hooks";
import { Icon } from "../ui/Icon.tsx";
import { lazy } from "../ui/lazy.tsx";
import { fleetWords } from "../words/fleet.ts";
import { members } from "./members.ts";

const MemberList = lazy(async () => (await import("./MemberList.tsx")).MemberList);

/** How many machines answer. It opens the list of them. */
export function Indicator() {
  const [open, setOpen] = useState(false);
  const all = members.value.length;
  if (!all) return null;
  const reachable = members.value.filter(({ reachable }) => reachable).length;
  const cutOff = members.value.some(({ local, reachable }) => local && !reachable);
  const label = cutOff ? fleetWords().cutOff : fleetWords().reachableCount(reachable, all);
  const whole = reachable === all;
  return (
    <>
      <button
        type="button"
        class="button to-fleet"
        data-tone={whole ? undefined : "warn"}
        title={label}
        aria-label={label}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        <Icon name={whole ? "machine" : "unplugged"} />
        <span class="mono">{whole ? all : `${reachable}/${all}`}</span>
      </button>
      {open && <MemberList close={() => setOpen(false)} />}
    </>
  );
}
