import { computed, signal } from "@preact/signals";
import { link } from "../stream/link.ts";

let serverAhead = 0;
const serverTime = () => Date.now() / 1000 + serverAhead;

/** The server's time in Unix seconds. It stands still while the page is stale: a running clock would claim news. */
export const now = signal(serverTime());
/** For ages in minutes, of which there can be thousands. */
export const roughlyNow = computed(() => Math.floor(now.value / 10) * 10);

function tick(): void {
  if (!document.hidden && link.peek() !== "stale") now.value = serverTime();
}

export function setServerTime(seconds: number): void {
  serverAhead = seconds - Date.now() / 1000;
}

setInterval(tick, 1000);
document.addEventListener("visibilitychange", tick);
