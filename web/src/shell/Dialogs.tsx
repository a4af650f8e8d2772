import { useLayoutEffect } from "preact/hooks";
import { Settings } from "../settings/Settings.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { shellWords } from "../words/shell.ts";
import { COMMAND_NAMES, COMMANDS, canRun, dialog, keysOf, onKey } from "./commands.tsx";
import { Jump } from "./Jump.tsx";
import { Roster } from "./Roster.tsx";
import "./dialogs.css";

function close() {
  dialog.value = null;
}

/** Listens for the shortcuts, and shows the dialog that is open. */
export function Dialogs() {
  useLayoutEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  const name = dialog.value;
  if (name === "jump") return <Jump close={close} />;
  if (name === "settings") return <Settings close={close} />;
  if (name === "keys") return <Keys />;
  return name && <Roster name={name} close={close} />;
}

function Keys() {
  const t = shellWords();
  return (
    <Dialog class="keys" title={t.command.keys} onClose={close}>
      <div class="dialog-body">
        {COMMAND_NAMES.filter(keysOf).map((name) => (
          <button
            key={name}
            type="button"
            class="menu-row row"
            disabled={!canRun(name)}
            onClick={() => {
              close();
              if (name !== "keys") COMMANDS[name].run();
            }}
          >
            {t.command[name]}
            <kbd class="push">{keysOf(name)}</kbd>
          </button>
        ))}
        <hr />
        {t.otherKeys.map(([keys, does]) => (
          <p key={keys} class="menu-row row">
            {does}
            <kbd class="push">{keys}</kbd>
          </p>
        ))}
      </div>
    </Dialog>
  );
}
