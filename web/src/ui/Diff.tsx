import { type ComponentChildren, h } from "preact";
import type { Change } from "../api/types.ts";
import { words } from "../words/index.ts";
import { relativeTo } from "../words/phrases.ts";
import { LineCounts } from "./badges.tsx";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

type Props = { change: Change; cwd: string | null; draw?: (text: string) => ComponentChildren };

export function Diff({ change, cwd, draw = (text) => text }: Props) {
  const lines = change.diff?.replace(/\n$/, "").split("\n") ?? [];
  if (lines[0] === "@@") lines.shift();
  return (
    <div class="diff">
      <div class="row aside">
        <span class="ellipsis" title={change.path}>
          {draw(relativeTo(cwd, change.path))}
        </span>
        <span class="push">{words().change[change.op]}</span>
        <LineCounts changes={[change]} />
      </div>
      {lines.length > 0 && (
        <pre>{lines.map((line) => h("span", { class: KINDS[line.charAt(0)] }, draw(`${line}\n`)))}</pre>
      )}
    </div>
  );
}
