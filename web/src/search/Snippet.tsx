import type { Hit } from "../api/types.ts";
import { sessionPath, withQuery } from "../state/route.ts";
import { inOrder } from "../ui/inOrder.ts";
import { relativeTo } from "../words/phrases.ts";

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

/** A path starts at its project, unless the match lies before that. `lead` limits what shows before the first match. */
export function Snippet({
  hit: { snippet, highlights, kind, project },
  lead = Number.POSITIVE_INFINITY,
}: {
  hit: Hit;
  lead?: number;
}) {
  // The server counts code points, and a string's own indexes do not.
  const characters = [...snippet];
  const part = (from: number, to?: number) => inOrder(characters.slice(from, to).join(""));
  const first = highlights[0]?.[0] ?? 0;
  const shortened = kind === "path" ? relativeTo(project?.root ?? null, snippet) : snippet;
  const root = characters.length - [...shortened].length;
  const natural = first < root ? 0 : root;
  const start = Math.max(natural, first - lead);
  return (
    <>
      {start > natural && "…"}
      {highlights.map(([from, to], place) => (
        <>
          {part(highlights[place - 1]?.[1] ?? start, from)}
          <mark class="match">{part(from, to)}</mark>
        </>
      ))}
      {part(highlights.at(-1)?.[1] ?? start)}
    </>
  );
}
