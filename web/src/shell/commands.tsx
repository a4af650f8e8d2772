import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { token } from "../api/client.ts";
import { moveChat, pickerOpen, resetLayout, stepZoom, toggle, toggleBottom } from "../layout/arrangement.ts";
import type { Feed } from "../state/feed.ts";
import { focusOf } from "../state/focus.ts";
import { shownView } from "../state/landing.ts";
import { navigate, toggleView, type ViewName } from "../state/route.ts";
import { consoleOnStage, followMode, language, showTail } from "../state/settings.ts";
import { steer } from "../steering/entries.tsx";
import { companionOf } from "../tail/companion.ts";
import { firstInView } from "../tail/onlookers.ts";
import { Icon, type IconName } from "../ui/Icon.tsx";
import { shellWords } from "../words/shell.ts";

export type DialogName = "jump" | "keys" | "settings" | "agents" | "newSession" | "devices";
export const dialog = signal<DialogName | null>(null);
/** The session on the screen. */
export const openFeed = signal<Feed | null>(null);

export type CommandName = keyof ReturnType<typeof shellWords>["command"];
interface Command {
  /** Modifiers, then the key's place on the keyboard. Control is also Command on a Mac. */
  keys?: string;
  needsSession?: true;
  possible?: () => boolean;
  run: () => void;
}

const flip = (choice: { value: boolean }) => () => {
  choice.value = !choice.value;
};
const show = (name: DialogName) => () => {
  dialog.value = dialog.value === name ? null : name;
};
const go = (view: ViewName) => () => {
  dialog.value = null;
  toggleView(view);
};

const playmate = () => (showTail.value && openFeed.value ? companionOf(openFeed.value) : firstInView());

export const COMMANDS: Record<CommandName, Command> = {
  jump: { keys: "Control+KeyK", run: show("jump") },
  search: { run: () => navigate("/search") },
  usage: { keys: "Alt+KeyU", run: go("usage") },
  newSession: { keys: "Alt+KeyN", run: show("newSession") },
  actions: { keys: "Alt+KeyS", needsSession: true, run: () => steer(openFeed.value?.present.value) },
  tree: { keys: "Control+KeyB", needsSession: true, run: () => toggle("tree") },
  bottom: { keys: "Control+KeyJ", needsSession: true, run: toggleBottom },
  chat: { keys: "Control+Period", needsSession: true, run: () => toggle("chat") },
  dock: { keys: "Control+Shift+Period", needsSession: true, run: moveChat },
  agents: { keys: "Alt+KeyA", run: () => shownView.value !== "board" && show("agents")() },
  working: { keys: "Alt+KeyW", run: go("wall") },
  inbox: { keys: "Alt+KeyI", run: go("inbox") },
  messenger: { keys: "Alt+KeyM", run: go("messenger") },
  keys: { keys: "Shift+Slash", run: show("keys") },
  settings: { run: show("settings") },
  devices: { possible: () => token.value !== null, run: show("devices") },
  changes: { needsSession: true, run: () => openFeed.value && focusOf(openFeed.value).showChanges() },
  picker: { run: flip(pickerOpen) },
  follow: { run: flip(followMode) },
  stage: { run: flip(consoleOnStage) },
  tail: { run: flip(showTail) },
  game: { possible: () => playmate() !== undefined, run: () => playmate()?.askForGame() },
  zoomIn: { run: () => stepZoom(1) },
  zoomOut: { run: () => stepZoom(-1) },
  reset: { run: resetLayout },
  language: {
    run: () => {
      language.value = language.value === "en" ? "zh" : "en";
    },
  },
};

export const COMMAND_NAMES = Object.keys(COMMANDS) as CommandName[];
export const canRun = (name: CommandName) =>
  (!COMMANDS[name].needsSession || openFeed.value !== null) && (COMMANDS[name].possible?.() ?? true);

const MAC = /^(Mac|iP)/.test(navigator.platform);
const KEY_NAMES: Record<string, string> = MAC
  ? { Control: "⌘", Alt: "⌥", Shift: "⇧", Period: "." }
  : { Control: "Ctrl", Period: "." };

/** A command's keys as this keyboard labels them. */
export function keysOf(name: CommandName): string | undefined {
  if (name === "keys") return "?";
  const parts = COMMANDS[name].keys?.split("+");
  return parts?.map((part) => KEY_NAMES[part] ?? part.replace("Key", "")).join(MAC ? "" : "+");
}

export function hint(name: CommandName, label = shellWords().command[name]): string {
  return keysOf(name) ? `${label} (${keysOf(name)})` : label;
}

/** Keys match by their place, since Option, Shift and other alphabets change the letter that they give. */
export function onKey(event: KeyboardEvent): void {
  if (event.isComposing || event.repeat || (event.metaKey && !MAC)) return;
  const control = event.ctrlKey || event.metaKey;
  const typing =
    event.target instanceof HTMLElement && event.target.matches("textarea, input:not([type=range], [type=radio])");
  // In a field, these give text.
  if (typing && !control && (MAC || !event.altKey)) return;
  const pressed = [control && "Control", event.altKey && "Alt", event.shiftKey && "Shift", event.code];
  const keys = pressed.filter(Boolean).join("+");
  const name = event.key === "?" && !control ? "keys" : COMMAND_NAMES.find((one) => COMMANDS[one].keys === keys);
  if (!name || !canRun(name)) return;
  event.preventDefault();
  COMMANDS[name].run();
}

interface ButtonProps {
  name: CommandName;
  icon: IconName;
  class?: string;
  children?: ComponentChildren;
}

export function CommandButton({ name, icon, class: more = "", children }: ButtonProps) {
  return (
    <button type="button" class={`button ${more}`} title={hint(name)} onClick={COMMANDS[name].run}>
      <Icon name={icon} />
      <span class="unseen">{shellWords().command[name]}</span>
      {children}
    </button>
  );
}
