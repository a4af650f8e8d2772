import type { Fault, Status } from "../api/types.ts";
import { words } from "./index.ts";
import { clock } from "./numbers.ts";

const DAY = 86_400;

export const faultWords = (fault: Fault, status: number | null) =>
  words().fault[fault] + (status ? ` (HTTP ${status})` : "");

/** The first part of the status line, as what is going on and to what. */
export function headline(status: Status, cwd: string | null): [string, string] {
  const t = words();
  const { attention, action, doing, fault, target } = status;
  const what = attention ? t.attention[attention] : action ? t.action[action] : t.doing[doing];
  return [what, fault ? faultWords(fault, status.http_status) : relativeTo(cwd, target ?? "")];
}

export function relativeTo(cwd: string | null, path: string): string {
  return cwd && path.startsWith(cwd) && /[/\\]/.test(path.charAt(cwd.length)) ? path.slice(cwd.length + 1) : path;
}

export function duration(seconds: number): string {
  return seconds < 60 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)}${words().units.second}` : clock(seconds);
}

export function age(seconds: number): string {
  const { justNow, ago, units } = words();
  if (seconds < 60) return justNow;
  if (seconds < 3600) return ago(`${Math.floor(seconds / 60)}${units.minute}`);
  if (seconds < DAY) return ago(`${Math.floor(seconds / 3600)}${units.hour}`);
  return ago(`${Math.floor(seconds / DAY)}${units.day}`);
}

/** As 14:05:09, in the browser's time zone. */
export const timeOfDay = (seconds: number) => new Date(seconds * 1000).toTimeString().slice(0, 8);

/** The time of day, with the date unless it is today. */
export function moment(seconds: number): string {
  const date = new Date(seconds * 1000);
  const time = date.toTimeString().slice(0, 5);
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString(words().locale, { dateStyle: "medium" })} ${time}`;
}
