import { useState } from "preact/hooks";
import { controlToken, pairing } from "../api/client.ts";
import { signIn, signInProblem } from "../api/signIn.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Icon } from "../ui/Icon.tsx";
import { OneLineForm } from "../ui/OneLineForm.tsx";
import { words } from "../words/index.ts";
import { lockWords } from "../words/lock.ts";
import { lock } from "./act.ts";
import { ToType } from "./ToType.tsx";

/** Stands in for the button `label` while this tab cannot act, and names the command that unlocks it. */
export function Locked({ label, class: more = "" }: { label: string; class?: string }) {
  const t = lockWords();
  const [open, setOpen] = useState(false);
  if (!lock.value) return null;
  return (
    <>
      <button
        type="button"
        class={`button locked ${more}`}
        title={t.unlockWith(lock.value.command)}
        aria-label={t.lockedButton(label)}
        onClick={() => setOpen(true)}
      >
        <Icon name="lock" />
        {label}
      </button>
      {open && (
        <Dialog class="steering-dialog" title={t.locked} onClose={() => setOpen(false)}>
          <div class="dialog-body">
            <HowToUnlock />
          </div>
        </Dialog>
      )}
    </>
  );
}

export function HowToUnlock() {
  const t = lockWords();
  const [tried, setTried] = useState(false);
  if (!lock.value) return null;
  const { reason, command } = lock.value;
  const mayControl = controlToken.value || pairing.value?.control;
  const [why, paste] = command.startsWith("tailtower pair ")
    ? [pairing.value ? t.pairedToWatch : t.notPaired, t.orPasteLink]
    : [t.reason[reason], t.orPaste];
  const problem = signInProblem.value ? words().signInProblem[signInProblem.value] : !mayControl && t.onlyReads;
  const unlock = (pasted: string) => signIn(pasted).then(() => setTried(true));
  return (
    <div class="how-to-unlock">
      <p>{why}</p>
      <ToType command={command} host={null} />
      {reason === "read_token" && (
        <>
          <p>{paste}</p>
          <OneLineForm secret label={paste} action={t.unlock} onSubmit={unlock} />
          <p class="toned" data-tone="danger" role="alert">
            {tried && problem}
          </p>
        </>
      )}
    </div>
  );
}
