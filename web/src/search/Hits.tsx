import type { Hit } from "../api/types.ts";
import { linkTo } from "../state/route.ts";
import { Icon } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { moment } from "../words/phrases.ts";
import { searchWords } from "../words/search.ts";
import { HIT_ICONS, hitKey, hitPath, Snippet } from "./Snippet.tsx";

/** Hits stay newest first. Those that follow each other in one session share its heading. */
function runsOf(hits: Hit[]): [Hit, ...Hit[]][] {
  const runs: [Hit, ...Hit[]][] = [];
  for (const hit of hits) {
    const run = runs.at(-1);
    if (run?.[0].session === hit.session) run.push(hit);
    else runs.push([hit]);
  }
  return runs;
}

export function Hits({ hits, stale }: { hits: Hit[]; stale: boolean }) {
  const [t, s] = [words(), searchWords()];
  return (
    <ol class="hits" aria-label={s.hits} aria-busy={stale}>
      {runsOf(hits).map((run) => {
        const { title, project, source_label, parent } = run[0];
        return (
          <li key={hitKey(run[0])}>
            <div class="row">
              <h2 class="ellipsis">{title ?? t.untitled}</h2>
              <span class="aside ellipsis push">
                {[parent && t.subagent, project?.name, source_label].filter(Boolean).join(" · ")}
              </span>
            </div>
            {run.map((hit) => (
              <a key={hitKey(hit)} class="hit" data-kind={hit.kind} {...linkTo(hitPath(hit))}>
                <span class="kind row aside">
                  <Icon name={HIT_ICONS[hit.kind]} />
                  {s.kinds[hit.kind]}
                </span>
                <span class="snippet">
                  <Snippet hit={hit} />
                </span>
                <time class="aside">{hit.time > 0 && moment(hit.time)}</time>
              </a>
            ))}
          </li>
        );
      })}
    </ol>
  );
}
