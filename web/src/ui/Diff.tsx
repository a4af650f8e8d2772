import { h } from "preact";
import type { Change } from "../api/types.ts";
import { words } from "../words/index.ts";
import { relativeTo } from "../words/phrases.ts";
import { LineCounts } from "./badges.tsx";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function Diff({ change, cwd }: { change: Change; cwd: string | null }) {
  const lines = change.diff?.replace(/\n$/, "").split("\n") ?? [];
  if (lines[0] === "@@") lines.shift();
  return (
    <div class="diff">
      <div class="row aside">
        <span class="ellipsis" title={change.path}>
          {relativeTo(cwd, change.path)}
        </span>
        <span class="push">{words().change[change.op]}</span>
        <LineCounts changes={[change]} />
      </div>
      {lines.length > 0 && <pre>{lines.map((line) => h("span", { class: KINDS[line.charAt(0)] }, `${line}\n`))}</pre>}
    </div>
  );
}
