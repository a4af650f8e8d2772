import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { api, asQuery } from "../api/client.ts";
import type { Hit } from "../api/types.ts";
import { shownState } from "../fleet/members.ts";
import { Host, Missing } from "../fleet/parts.tsx";
import { matching } from "../picker/lines.ts";
import { HIT_ICONS, hitKey, hitPath, Snippet, TYPING_PAUSE_MS } from "../search/Snippet.tsx";
import { catalog } from "../state/catalog.ts";
import { focusOf } from "../state/focus.ts";
import { linkTo, navigate, sessionPath, withQuery } from "../state/route.ts";
import { THEMES, theme } from "../state/settings.ts";
import { useAnswer } from "../state/useAnswer.ts";
import { StateMark, TierChip } from "../ui/badges.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Icon } from "../ui/Icon.tsx";
import { choosingCandidate } from "../ui/keys.ts";
import { words } from "../words/index.ts";
import { relativeTo } from "../words/phrases.ts";
import { shellWords } from "../words/shell.ts";
import { COMMAND_NAMES, COMMANDS, canRun, keysOf, openFeed } from "./commands.tsx";

const SHOWN_UNASKED = 5;
const SHOWN_FOUND = 20;
const SHOWN_HITS = 6;
const HIT_LEAD = 16;
const EVERYTHING = "search everything";
/** A narrow top bar has no room for these. */
const MORE_VIEWS = { search: "search", usage: "chart", messenger: "chat" } as const;

interface Target {
  id: string;
  mark: ComponentChildren;
  name: string;
  /** In place of the name. */
  drawn?: ComponentChildren;
  note?: ComponentChildren;
  go: () => void;
}

function findTargets(query: string) {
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
  const groups: [string, Target[]][] = [
    [t.jumpGroup.sessions, sessions],
    [t.jumpGroup.files, files],
    [t.jumpGroup.commands, commands.sort(byName)],
    [t.jumpGroup.themes, themes.sort(byName)],
  ];
  // A session also matches by its folder, model and id. What is named as typed comes before that, the exact name first.
  const named = ([, targets]: [string, Target[]]) =>
    Math.max(...targets.map(({ name }) => Number(fits(name)) + Number(isExact(name))));
  return groups.filter(([, targets]) => targets.length).sort((a, b) => named(b) - named(a));
}

/** They come last, and the way to the search page first among them, so that a late answer moves no row. */
function textTargets(text: string, hits: Hit[]): [string, Target[]] {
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
  return [shellWords().jumpGroup.text, [everything, ...found]];
}

export function Jump({ close }: { close: () => void }) {
  const t = shellWords();
  const query = useSignal("");
  // By id, since sessions change places while the list is open.
  const picked = useSignal<string | null>(null);
  const pick = (id: string | null) => {
    picked.value = id;
  };
  const composing = useSignal(false);
  const q = composing.value ? "" : query.value.trim();
  const answer = useAnswer(
    q,
    async (stop) =>
      q && catalog.info.peek()?.search_index ? api.search(asQuery({ q, limit: SHOWN_HITS }), stop) : undefined,
    {
      pauseMs: TYPING_PAUSE_MS,
    },
  );
  const list = () => {
    const groups = findTargets(query.value);
    const text = query.value.trim();
    if (text) groups.push(textTargets(text, answer.value?.hits ?? []));
    const targets = groups.flatMap(([, some]) => some);
    return { groups, targets, current: targets.find(({ id }) => id === picked.value) ?? targets[0] };
  };
  const { groups, targets, current } = list();
  const optionId = (target: Target) => `jump-${targets.indexOf(target)}`;
  const currentId = current && optionId(current);
  const searching = query.value !== "";
  useEffect(() => {
    if (searching) catalog.want(catalog.total.peek());
  }, [searching]);
  useLayoutEffect(() => document.getElementById(currentId ?? "")?.scrollIntoView({ block: "nearest" }), [currentId]);

  const go = (target: Target) => {
    close();
    target.go();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    // Keys can come faster than the list is drawn.
    const { targets, current } = list();
    if (choosingCandidate(event) || !current) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) pick(targets.at((targets.indexOf(current) + step) % targets.length)?.id ?? null);
    else if (event.key === "Enter") go((event.shiftKey && targets.find(({ id }) => id === EVERYTHING)) || current);
    else return;
    event.preventDefault();
  };
  const field = (
    <>
      <Icon name="search" />
      <input
        role="combobox"
        aria-label={t.command.jump}
        aria-expanded={targets.length > 0}
        aria-controls="jump-list"
        aria-activedescendant={currentId}
        placeholder={t.jumpHint}
        spellcheck={false}
        onKeyDown={onKeyDown}
        onCompositionStart={() => (composing.value = true)}
        onCompositionEnd={() => (composing.value = false)}
        onInput={(event) => {
          query.value = event.currentTarget.value;
          pick(null);
        }}
      />
    </>
  );
  return (
    <Dialog class="jump" title={t.command.jump} head={field} onClose={close}>
      <div class="dialog-body" id="jump-list" role="listbox" aria-label={t.jumpHint}>
        {groups.map(([title, some]) => (
          // biome-ignore lint/a11y/useSemanticElements: a list box holds groups, not field sets
          <div key={title} role="group" aria-label={title}>
            <p class="label" aria-hidden="true">
              {title}
            </p>
            {some.map((target) => (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the field takes the keys
              <div
                key={target.id}
                id={optionId(target)}
                class="menu-row row"
                role="option"
                tabIndex={-1}
                aria-selected={target === current}
                onPointerMove={() => pick(target.id)}
                onClick={() => go(target)}
              >
                {target.mark}
                <span class="ellipsis">{target.drawn ?? target.name}</span>
                <span class="row aside push">{target.note}</span>
              </div>
            ))}
          </div>
        ))}
      </div>
      {targets.length === 1 && current?.id === EVERYTHING && answer.value && !answer.stale && (
        <p class="nothing">{t.nothingMatches}</p>
      )}
      <Missing members={answer.value?.missing} />
      <nav class="jump-views row" aria-label={t.view}>
        {(Object.keys(MORE_VIEWS) as (keyof typeof MORE_VIEWS)[]).map((view) => (
          <a key={view} class="button" {...linkTo(`/${view}`)} onClickCapture={close}>
            <Icon name={MORE_VIEWS[view]} />
            {t.views[view]}
          </a>
        ))}
      </nav>
      <p class="jump-keys row aside">
        <kbd>↑ ↓</kbd> {t.jumpKeys.move} <kbd>Enter</kbd> {t.jumpKeys.open} <kbd>Esc</kbd> {t.jumpKeys.close}
      </p>
    </Dialog>
  );
}
