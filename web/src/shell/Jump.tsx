import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { api, asQuery } from "../api/client.ts";
import { Missing } from "../fleet/parts.tsx";
import { TYPING_PAUSE_MS } from "../search/Snippet.tsx";
import { catalog } from "../state/catalog.ts";
import { linkTo } from "../state/route.ts";
import { useAnswer } from "../state/useAnswer.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { Icon } from "../ui/Icon.tsx";
import { choosingCandidate } from "../ui/keys.ts";
import { shellWords } from "../words/shell.ts";
import { EVERYTHING, findTargets, type Target, textTargets } from "./targets.tsx";

const SHOWN_HITS = 6;
/** A narrow top bar has no room for these. */
const MORE_VIEWS = { search: "search", usage: "chart", messenger: "chat" } as const;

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
    { pauseMs: TYPING_PAUSE_MS },
  );
  const list = () => {
    const groups = findTargets(query.value);
    const text = query.value.trim();
    if (text) groups.push(textTargets(text, answer.value?.hits ?? []));
    const targets = groups.flatMap((group) => group.targets);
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
        {groups.map(({ title, targets }) => (
          // biome-ignore lint/a11y/useSemanticElements: a list box holds groups, not field sets
          <div key={title} role="group" aria-label={title}>
            <p class="label" aria-hidden="true">
              {title}
            </p>
            {targets.map((target) => (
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
