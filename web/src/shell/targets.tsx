import type { ComponentChildren } from "preact";
import type { Hit } from "../api/types.ts";
import { shownState } from "../fleet/members.ts";
import { Host } from "../fleet/parts.tsx";
import { matching } from "../picker/lines.ts";
import { HIT_ICONS, hitKey, hitPath, Snippet } from "../search/Snippet.tsx";
import { catalog } from "../state/catalog.ts";
import { focusOf } from "../state/focus.ts";
import { navigate, sessionPath, withQuery } from "../state/route.ts";
import { THEMES, theme } from "../state/settings.ts";
import { StateMark, TierChip } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { relativeTo } from "../words/phrases.ts";
import { shellWords } from "../words/shell.ts";
import { COMMAND_NAMES, COMMANDS, canRun, keysOf, openFeed } from "./commands.tsx";

const SHOWN_UNASKED = 5;
const SHOWN_FOUND = 20;
const HIT_LEAD = 16;
export const EVERYTHING = "search everything";

export interface Target {
  id: string;
  mark: ComponentChildren;
  name: string;
  /** In place of the name. */
  drawn?: ComponentChildren;
  note?: ComponentChildren;
  go: () => void;
}

interface Group {
  title: string;
  targets: Target[];
}

export function findTargets(query: string): Group[] {
  const t = shellWords();
  const wanted = query.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (...texts: string[]) => wanted.every((word) => texts.join("\n").toLowerCase().includes(word));
  const most = wanted.length ? SHOWN_FOUND : SHOWN_UNASKED;
  const isExact = (name: string | null) => name?.toLowerCase() === wanted.join(" ");
  const exactFirst = (a: string | null, b: string | null) => Number(isExact(b)) - Number(isExact(a));
  const byName = (a: Target, b: Target) => exactFirst(a.name, b.name);
  const feed = openFeed.value;

  const sessions = matching(catalog.sessions.value, query, words().state)
    .toSorted((a, b) => exactFirst(a.title, b.title))
    .slice(0, most)
    .map((session) => ({ ...session, state: shownState(session) }))
    .map(({ id, state, title, project, permission, host }) => ({
      id,
      mark: <StateMark state={state} />,
      name: title ?? words().untitled,
      note: (
        <>
          {permission?.tier === "bypass" && <TierChip permission={permission} />}
          <span class="ellipsis">{[project?.name, words().state[state]].filter(Boolean).join(" · ")}</span>
          <Host of={{ host }} />
        </>
      ),
      go: () => navigate(sessionPath(id)),
    }));
  const files = (feed ? focusOf(feed).touched.value : [])
    .toSorted((a, b) => b.last - a.last || (b.seq ?? 0) - (a.seq ?? 0))
    .map(({ ref, path }) => ({
      id: ref,
      mark: <Icon name="read" />,
      name: relativeTo(feed?.cwd.value ?? null, path),
      go: () => feed && focusOf(feed).openFile(ref),
    }))
    .filter(({ name }) => fits(name))
    .sort(byName)
    .slice(0, most);
  const commands = COMMAND_NAMES.filter((id) => id !== "jump" && canRun(id) && fits(t.command[id], id)).map((id) => ({
    id,
    mark: <Icon name="command" />,
    name: t.command[id],
    note: keysOf(id) && <kbd>{keysOf(id)}</kbd>,
    go: COMMANDS[id].run,
  }));
  const themes = THEMES.filter((id) => fits(t.theme, t.themes[id], id)).map((id) => ({
    id,
    mark: <span class="theme-dot" data-theme={id} />,
    name: t.themes[id],
    note: id === theme.value && t.current,
    go: () => {
      theme.value = id;
    },
  }));
  const groups: Group[] = [
    { title: t.jumpGroup.sessions, targets: sessions },
    { title: t.jumpGroup.files, targets: files },
    { title: t.jumpGroup.commands, targets: commands.sort(byName) },
    { title: t.jumpGroup.themes, targets: themes.sort(byName) },
  ];
  // A session also matches by its folder, model and id. What is named as typed comes before that, the exact name first.
  const named = ({ targets }: Group) =>
    Math.max(...targets.map(({ name }) => Number(fits(name)) + Number(isExact(name))));
  return groups.filter(({ targets }) => targets.length).sort((a, b) => named(b) - named(a));
}

/** They come last, and the way to the search page first among them, so that a late answer moves no row. */
export function textTargets(text: string, hits: Hit[]): Group {
  const everything = {
    id: EVERYTHING,
    mark: <Icon name="search" />,
    name: shellWords().searchFor(text),
    note: <kbd>Shift+Enter</kbd>,
    go: () => navigate(withQuery("/search", { q: text })),
  };
  const found = hits.map((hit) => ({
    id: hitKey(hit),
    mark: <Icon name={HIT_ICONS[hit.kind]} />,
    name: hit.snippet,
    drawn: <Snippet hit={hit} lead={HIT_LEAD} />,
    note: (
      <>
        <span class="ellipsis">{hit.title ?? words().untitled}</span>
        <Host of={hit} />
      </>
    ),
    go: () => navigate(hitPath(hit)),
  }));
  return { title: shellWords().jumpGroup.text, targets: [everything, ...found] };
}
