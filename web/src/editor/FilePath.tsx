import { relativeTo } from "../words/phrases.ts";

/** A path that gives up its folders before its name when room is short. */
export function FilePath({ path, cwd }: { path: string; cwd: string | null }) {
  const short = relativeTo(cwd, path);
  const name = Math.max(short.lastIndexOf("/"), short.lastIndexOf("\\")) + 1;
  return (
    <span class="file-path" title={path}>
      <span class="ellipsis">{short.slice(0, name)}</span>
      <strong class="ellipsis">{short.slice(name)}</strong>
    </span>
  );
}
