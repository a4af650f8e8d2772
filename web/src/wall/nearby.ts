import { useMemo } from "preact/hooks";
import { api } from "../api/client.ts";
import { isUnreachable } from "../fleet/members.ts";
import { catalog } from "../state/catalog.ts";
import type { Feed } from "../state/feed.ts";
import { useLoaded } from "../state/useLoaded.ts";
import { words } from "../words/index.ts";
import { inPlay } from "./active.ts";
import { steady } from "./steady.ts";

export interface Neighbour {
  id: string;
  /** Not a number, which would be taken for its place on the wall. */
  letter: string;
  title: string;
}

/** The other active agents in a session's repository, oldest first. */
export function neighboursOf(feed: Feed) {
  const own = feed.present.value;
  if (!own?.project) return [];
  return catalog.sessions.value
    .filter((other) => other.project?.ref === own.project?.ref && other.id !== own.id && other.id !== own.parent)
    .filter((other) => other.host === own.host && inPlay(other) && !isUnreachable(other))
    .sort((a, b) => (a.started ?? 0) - (b.started ?? 0))
    .map((session, index) => ({
      session,
      id: session.id,
      letter: String.fromCharCode(65 + (index % 26)),
      title: session.title ?? words().untitled,
    }));
}

export interface Marks {
  /** By the ref of a file, and of each folder above it: the neighbours that have edited there. */
  editors: ReadonlyMap<string, Neighbour[]>;
  collisions: ReadonlySet<string>;
}

export function useNeighbourMarks(feed: Feed): Marks {
  const seen = useMemo(
    () =>
      steady(() => ({
        others: neighboursOf(feed).map(({ session, ...other }) => ({ ...other, files: session.files_edited.length })),
        collisions: feed.present.value?.collisions.map(({ ref }) => ref) ?? [],
      })),
    [feed],
  ).value;
  const { value: editors } = useLoaded(async () => {
    const found = new Map<string, Neighbour[]>();
    for (const other of seen.others.filter(({ files }) => files)) {
      const edited = (await api.files(other.id)).touched.filter(({ seq }) => seq !== null);
      for (const ref of new Set(edited.flatMap(({ ref, folders }) => [ref, ...folders])))
        found.set(ref, [...(found.get(ref) ?? []), other]);
    }
    return found;
  }, [seen]);
  if (feed.replaying.value) return { editors: new Map(), collisions: new Set() };
  return { editors: editors ?? new Map(), collisions: new Set(seen.collisions) };
}
