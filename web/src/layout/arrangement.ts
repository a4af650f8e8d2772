import { batch, computed, signal } from "@preact/signals";
import { remembered, rememberedNumber } from "../state/remembered.ts";
import type { PaneName } from "./Pane.tsx";

const windowWidth = signal(innerWidth);
addEventListener("resize", () => {
  windowWidth.value = innerWidth;
});

/** A remembered choice that follows the window's width until a person makes it. */
function byWidth<const T>(name: string, options: readonly T[], usual: () => T) {
  const chosen = remembered<T | null>(name, [null, ...options]);
  const current = computed(() => chosen.value ?? usual());
  return {
    get value(): T {
      return current.value;
    },
    set value(choice: T) {
      chosen.value = choice;
    },
    reset() {
      chosen.value = null;
    },
  };
}

/** A pane's part of the layout's width or height, in percent. */
function share(name: string, usual: number, least: number, most: number) {
  const percent = rememberedNumber(name, usual, least, most);
  const reset = () => {
    percent.value = usual;
  };
  return { percent, usual, least, most, reset };
}
export type Share = ReturnType<typeof share>;

export const ZOOMS = [90, 100, 115, 130] as const;
export const zoom = byWidth("zoom", ZOOMS, () =>
  windowWidth.value > 2200 ? 130 : windowWidth.value > 1600 ? 115 : 100,
);

/** The window's width as it would be at 100%. Media queries know nothing of the zoom. */
const room = computed(() => (windowWidth.value * 100) / zoom.value);
/** Without it, the session list is a screen of its own and the panes are tabs. */
export const roomForPanes = computed(() => room.value >= 760);

const EITHER = [true, false];
export const DOCKS = ["right", "below"] as const;
export const pickerOpen = byWidth("pickerOpen", EITHER, () => room.value >= 1600);
const treeOpen = byWidth("treeOpen", EITHER, () => room.value >= 1000);
/** The session had run no command when it was opened, so that a narrow page would be blank without its chat. */
export const openedAsTalk = signal(false);
const chatOpen = byWidth("chatOpen", EITHER, () => room.value >= 1000 || openedAsTalk.value);
export const bottomOpen = byWidth("bottomOpen", EITHER, () => true);
export const chatDock = byWidth("chatDock", DOCKS, () => (room.value >= 1200 ? "right" : "below"));
export const tab = signal<PaneName>("chat");

export const shares = {
  tree: share("treeShare", 16, 8, 40),
  bottom: share("bottomShare", 34, 12, 80),
  right: share("rightShare", 33, 15, 65),
  below: share("belowShare", 45, 15, 75),
};

export function resetLayout(): void {
  const parts = [zoom, pickerOpen, treeOpen, chatOpen, bottomOpen, chatDock, ...Object.values(shares)];
  batch(() => {
    for (const part of parts) part.reset();
  });
}

export function stepZoom(step: 1 | -1): void {
  zoom.value = ZOOMS[ZOOMS.indexOf(zoom.value) + step] ?? zoom.value;
}

/** An empty console is a strip, unless a person has asked to see it. */
export const consoleEmpty = signal(false);

export function isOpen(name: PaneName): boolean {
  if (!roomForPanes.value) return tab.value === name;
  if (name === "tree") return treeOpen.value;
  if (name === "console") return bottomOpen.value && !consoleEmpty.value;
  return name === "editor" || (chatOpen.value && (chatDock.value === "right" || bottomOpen.value));
}

/** Opens or collapses a pane. Among tabs, goes to it or back to the editor. */
export function toggle(name: PaneName): void {
  const open = !isOpen(name);
  batch(() => {
    if (!roomForPanes.value) tab.value = open ? name : "editor";
    else if (name === "tree") treeOpen.value = open;
    else if (name === "console") {
      bottomOpen.value = open;
      if (open) consoleEmpty.value = false;
    } else {
      chatOpen.value = open;
      if (open && chatDock.value === "below") bottomOpen.value = true;
    }
  });
}

/** The bottom area is the console, and the chat too when that is docked below. */
export function toggleBottom(): void {
  if (roomForPanes.value && chatDock.value === "below" && isOpen("chat")) bottomOpen.value = false;
  else toggle("console");
}

export function moveChat(): void {
  batch(() => {
    chatDock.value = chatDock.value === "right" ? "below" : "right";
    if (!isOpen("chat")) toggle("chat");
  });
}
