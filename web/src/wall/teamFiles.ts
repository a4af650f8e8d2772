import { keyOn } from "../fleet/members.ts";
import { relativeTo } from "../words/phrases.ts";
import type { Agent } from "./agent.ts";

export interface TeamFile {
  ref: string;
  path: string;
  folder: string;
  name: string;
  edits: number;
  last: number;
  deleted: boolean;
  collides: boolean;
  /** Whoever touched it last comes first. */
  agents: Agent[];
}

export interface Repository {
  key: string;
  name: string | null;
  host: string | null;
  files: TeamFile[];
}

const order = new Intl.Collator("en", { numeric: true }).compare;

/** Each touched file once, by repository and then by folder. A worktree's copy, or another machine's, is a file of its own. */
export function teamFiles(agents: readonly Agent[]): Repository[] {
  const repositories = new Map<string, Repository>();
  const files = new Map<string, TeamFile>();
  for (const agent of agents) {
    const { project, cwd, host, collisions } = agent.place.value;
    const key = keyOn({ host }, project?.ref ?? cwd ?? "");
    const repository = repositories.get(key) ?? { key, name: project?.name ?? cwd, host, files: [] };
    repositories.set(key, repository);
    const fileAt = (ref: string, path: string): TeamFile => {
      const known = files.get(keyOn({ host }, ref));
      if (known) return known;
      const parts = relativeTo(cwd, relativeTo(project?.root ?? null, path)).split(/[/\\]/);
      const name = parts.pop() ?? "";
      const folder = [project?.worktree, parts.join("/")].filter(Boolean).join(": ");
      const file = { ref, path, folder, name, edits: 0, last: 0, deleted: false, collides: false, agents: [] };
      files.set(keyOn({ host }, ref), file);
      repository.files.push(file);
      return file;
    };
    for (const { ref, path, edits, last, deleted } of agent.focus.touched.value) {
      const file = fileAt(ref, path);
      file.edits += edits;
      if (last < file.last) file.agents.push(agent);
      else Object.assign(file, { last, deleted, agents: [agent, ...file.agents] });
    }
    // An agent also collides through its subagents, whose files are not among its own.
    for (const { ref, path } of collisions) {
      const file = fileAt(ref, path);
      file.collides = true;
      if (!file.agents.includes(agent)) file.agents.push(agent);
    }
  }
  const touched = [...repositories.values()].filter(({ files }) => files.length);
  for (const { files } of touched) files.sort((a, b) => order(a.folder, b.folder) || order(a.name, b.name));
  return touched.sort((a, b) => order(a.name ?? "", b.name ?? ""));
}
