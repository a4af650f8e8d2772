import { useEffect } from "preact/hooks";
import { chooseMachine, machine, machineSessions } from "../fleet/machine.ts";
import { hostName, withHost } from "../fleet/members.ts";
import { MachineFilter } from "../fleet/parts.tsx";
import { catalog } from "../state/catalog.ts";
import { dayOf, type Period } from "../state/period.ts";
import { routedQuery } from "../state/route.ts";
import { boardWords } from "../words/board.ts";
import { searchWords } from "../words/search.ts";
import { Pick } from "./Pick.tsx";
import "./filters.css";

export type Amend = (values: Record<string, string | null>) => void;

interface FilterProps {
  name: string;
  label: string;
  any: string;
  options: (readonly [string, string])[];
  amend: Amend;
}

/** A choice that lives in the address. A value that is not on offer still shows, so that it can be cleared. */
export function Filter({ name, label, any, options, amend }: FilterProps) {
  const value = routedQuery.value.get(name) ?? "";
  const all = new Map([["", any], ...options]);
  if (!all.has(value)) all.set(value, value);
  return <Pick label={label} options={all} value={value} choose={(chosen) => amend({ [name]: chosen })} />;
}

const byName = (options: (readonly [string, string])[]) => options.sort((a, b) => a[1].localeCompare(b[1]));

/** A ref alone can mean a project on several machines, so choosing one machine's project chooses that machine too. */
function projectOptions(): (readonly [string, string])[] {
  const chosen = routedQuery.value.get("project");
  return machineSessions.value.flatMap((session) => {
    const { project } = session;
    if (!project) return [];
    const host = !machine.value && hostName(session);
    const plain = [project.ref, project.name] as const;
    if (!host) return [plain];
    return [
      [`${project.ref}@${host}`, withHost(project.name, session)] as const,
      ...(project.ref === chosen ? [plain] : []),
    ];
  });
}

export function AgentAndProject({ amend }: { amend: Amend }) {
  const b = boardWords();
  const sessions = catalog.sessions.value;
  const used = (source: string) => sessions.some((session) => session.source === source);
  const places = catalog.info.value?.places.filter(({ source, exists }) => exists || used(source)) ?? [];
  const agents = [...places, ...sessions].map(({ source, source_label }) => [source, source_label] as const);
  const chooseProject: Amend = ({ project }) => {
    const [ref = null, host] = project?.split("@") ?? [];
    if (host) chooseMachine(host);
    amend({ project: ref });
  };
  const chosen = routedQuery.value.has("project");
  const loadAll = () => catalog.want(catalog.total.peek());
  useEffect(() => void (chosen && loadAll()), [chosen, catalog.loaded.value]);
  return (
    <>
      <MachineFilter />
      <Filter name="agent" label={b.agent} any={b.allAgents} options={byName(agents)} amend={amend} />
      <span class="on-demand" onFocusIn={loadAll} onPointerOver={loadAll}>
        <Filter
          name="project"
          label={b.project}
          any={b.allProjects}
          options={byName(projectOptions())}
          amend={chooseProject}
        />
      </span>
    </>
  );
}

/** The first and last day of a period. Both are written whenever one changes, so that neither is left implied. */
export function Days({ period: { since, until }, amend }: { period: Period; amend: Amend }) {
  const shown = (end: "since" | "until", seconds?: number) => {
    // A year that is still being typed is not a time yet, and must stay as it is.
    const written = routedQuery.value.get(end);
    if (written && !written.includes("T")) return written;
    return seconds ? dayOf(new Date(seconds * 1000)) : "";
  };
  const days = { since: shown("since", since), until: shown("until", until && until - 1) };
  return (
    <span class="days row">
      {(["since", "until"] as const).map((end) => (
        <label key={end} class="row aside">
          {searchWords()[end]}
          <input
            class="field"
            type="date"
            max="9999-12-31"
            value={days[end]}
            onChange={(event) => amend({ ...days, [end]: event.currentTarget.value })}
          />
        </label>
      ))}
    </span>
  );
}
