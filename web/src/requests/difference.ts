import type { Request } from "../api/types.ts";
import { argumentText } from "../state/events.ts";
import { sharedEnds } from "../ui/sharedEnds.ts";

export type Field = "tool" | "command" | "cwd" | "paths" | "changes" | "input" | "plan" | "questions" | "title";
/** `was` and `now` stand between a `start` and an `end` that both texts share. */
export type Difference = { start: string; was: string; now: string; end: string };

const KEPT = 80;

export function textsOf(request: Request): Record<Field, string> {
  const { tool, command, cwd, paths, changes, input, plan, questions, title } = request;
  const options = questions.map(({ text, header, options }) => [header, text, ...options.flatMap(Object.values)]);
  return {
    command: command ?? "",
    cwd: cwd ?? "",
    paths: paths.join("\n"),
    changes: changes.map(({ op, path, diff }) => `${op} ${path}\n${diff ?? ""}`).join("\n"),
    input: Object.entries(input ?? {})
      .map(([name, value]) => `${name}: ${argumentText(value)}`)
      .join("\n"),
    plan: plan ?? "",
    questions: options.flat().filter(Boolean).join("\n"),
    tool: tool ?? "",
    title: title ?? "",
  };
}

/** From the first word that differs to the last. */
export function differenceOf(before: string, after: string): Difference {
  const [old, fresh] = [before.split(/(\s+)/), after.split(/(\s+)/)];
  const { head, tail } = sharedEnds(old, fresh);
  const middle = (words: string[]) => words.slice(head, words.length - tail).join("");
  const [start, end] = [old.slice(0, head).join(""), old.slice(old.length - tail).join("")];
  return { start, was: middle(old), now: middle(fresh), end };
}

/** What both share is cut short here, since the card shows the new request whole. */
export function differencesOf(previous: Request, request: Request): [Field, Difference][] {
  const [before, after] = [textsOf(previous), textsOf(request)];
  return (Object.keys(after) as Field[])
    .filter((field) => before[field] !== after[field])
    .map((field) => {
      const { start, end, ...middle } = differenceOf(before[field], after[field]);
      const [lead, rest] = [start.slice(start.lastIndexOf("\n") + 1).slice(-KEPT), end.slice(0, KEPT).split("\n")[0]];
      return [field, { ...middle, start: lead === start ? start : `…${lead}`, end: rest === end ? end : `${rest}…` }];
    });
}
