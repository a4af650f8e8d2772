import type { Hit } from "../api/types.ts";
import { Host } from "../fleet/parts.tsx";
import { linkTo } from "../state/route.ts";
import { Icon } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { moment } from "../words/phrases.ts";
import { searchWords } from "../words/search.ts";
import { HIT_ICONS, hitKey, hitPath, Snippet } from "./Snippet.tsx";

/** Each session with its hits, in the order of their newest. */
function bySession(hits: Hit[]): [Hit, ...Hit[]][] {
  const groups = new Map<string, [Hit, ...Hit[]]>();
  for (const hit of hits) {
    const own = groups.get(hit.session);
    if (own) own.push(hit);
    else groups.set(hit.session, [hit]);
  }
  return [...groups.values()];
}

export function Hits({ hits, stale }: { hits: Hit[]; stale: boolean }) {
  const [t, s] = [words(), searchWords()];
  return (
    <ol class="hits" aria-label={s.hits} aria-busy={stale}>
      {bySession(hits).map((own) => {
        const { title, project, source_label, parent } = own[0];
        return (
          <li key={own[0].session}>
            <div class="row">
              <h2 class="ellipsis">{title ?? t.untitled}</h2>
              <span class="aside ellipsis push">
                {[parent && t.subagent, project?.name, source_label].filter(Boolean).join(" · ")}
              </span>
              <Host of={own[0]} />
            </div>
            {own.map((hit) => (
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
