import type { Hit } from "../api/types.ts";
import { sessionPath, withQuery } from "../state/route.ts";
import { inOrder } from "../ui/inOrder.ts";

export const TYPING_PAUSE_MS = 70;
export const HIT_ICONS = {
  prompt: "send",
  reply: "chat",
  title: "flag",
  command: "command",
  path: "read",
  thinking: "thinking",
  output: "screen",
} as const;

export const hitKey = ({ session, event, kind }: Hit) => `${session} ${event} ${kind}`;

/** A title belongs to the whole session, and to no event of it. */
export const hitPath = ({ session, event, kind }: Hit) =>
  withQuery(sessionPath(session), { event: kind === "title" ? null : event });

/** `lead` is the most characters to show before the first match, where there is one line for it. */
export function Snippet({ hit: { snippet, highlights }, lead }: { hit: Hit; lead?: number }) {
  // The server counts code points, and a string's own indexes do not.
  const characters = [...snippet];
  const part = (from: number, to?: number) => inOrder(characters.slice(from, to).join(""));
  const start = lead === undefined ? 0 : Math.max(0, (highlights[0]?.[0] ?? 0) - lead);
  return (
    <>
      {start > 0 && "…"}
      {highlights.map(([from, to], place) => (
        <>
          {part(highlights[place - 1]?.[1] ?? start, from)}
          <mark class="match">{part(from, to)}</mark>
        </>
      ))}
      {part(highlights.at(-1)?.[1] ?? 0)}
    </>
  );
}
