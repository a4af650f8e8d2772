import { useLayoutEffect } from "preact/hooks";
import { token, withheld } from "../api/client.ts";
import { Settings } from "../settings/Settings.tsx";
import { link } from "../stream/link.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { lazy } from "../ui/lazy.tsx";
import { shellWords } from "../words/shell.ts";
import { COMMAND_NAMES, COMMANDS, canRun, dialog, keysOf, onKey } from "./commands.tsx";
import { Jump } from "./Jump.tsx";
import "./dialogs.css";

const Board = lazy(async () => (await import("../board/Board.tsx")).Board);
const Devices = lazy(async () => (await import("../devices/Devices.tsx")).Devices);
const NewSession = lazy(async () => (await import("../steering/NewSession.tsx")).NewSession);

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
  if (name === "newSession") return token.value && <NewSession close={close} />;
  if (name === "devices") return token.value && <Devices close={close} />;
  return name && <BoardDialog />;
}

function BoardDialog() {
  if (!token.value || withheld.value) return null;
  return (
    <Dialog class="over-all" title={shellWords().command.agents} onClose={close}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions lint/a11y/useKeyWithClickEvents: it hears the links in it */}
      <div
        class={link.value === "stale" ? "stale" : ""}
        onClick={(event) => (event.target as Element).closest("a") && close()}
      >
        <div class="workbench">
          <Board />
        </div>
      </div>
    </Dialog>
  );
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
