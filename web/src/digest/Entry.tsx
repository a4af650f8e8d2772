import { useState } from "preact/hooks";
import type { Check, DigestEntry } from "../api/types.ts";
import { CollisionNote, Name, standingWords } from "../board/parts.tsx";
import { lookOf } from "../board/standing.ts";
import { Host } from "../fleet/parts.tsx";
import { costWords } from "../session/spend.ts";
import { catalog } from "../state/catalog.ts";
import { LineCounts } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Markdown } from "../ui/Markdown.tsx";
import { boardWords } from "../words/board.ts";
import { words } from "../words/index.ts";
import { moment, relativeTo } from "../words/phrases.ts";

const FIRST_FILES = 4;

export function Entry({ entry }: { entry: DigestEntry }) {
  const [t, b] = [words(), boardWords()];
  const session = catalog.byId.value.get(entry.session.id) ?? entry.session;
  const { files, check, failures, cost_usd, unpriced_tokens } = entry;
  const [allFiles, setAllFiles] = useState(false);
  const { icon, attributes } = lookOf(session);
  const totals = [
    t.since(moment(Math.max(entry.since, session.started ?? 0))),
    failures && b.failures(failures),
    (cost_usd !== null || unpriced_tokens) && costWords(cost_usd, unpriced_tokens),
    entry.partial && b.partial,
  ];
  return (
    <article class="tile digest-entry">
      <div class="row">
        <Name session={session} />
        <Host of={session} />
      </div>
      <p class="row">
        <span class="standing row toned" data-tone={attributes["data-tone"]}>
          <Icon name={icon} />
          {standingWords(session)}
        </span>
        <span class="aside ellipsis push">
          {[session.project?.name, session.source_label].filter(Boolean).join(" · ")}
        </span>
      </p>
      {entry.bypass_switches > 0 && (
        <p class="row toned" data-tone="danger">
          <Icon name="alert" />
          {t.bypassAlert}
        </p>
      )}
      <CollisionNote collisions={session.collisions} />
      {files.slice(0, allFiles ? undefined : FIRST_FILES).map((file) => (
        <p key={file.ref} class="fact-line row">
          <Icon name={file.op === "delete" ? "delete" : "edit"} />
          <code class="ellipsis">{relativeTo(session.cwd, file.path)}</code>
          <span class="aside push">{file.op !== "edit" && t.change[file.op]}</span>
          <LineCounts changes={[file]} />
        </p>
      ))}
      {files.length > FIRST_FILES && (
        <button type="button" class="button" aria-expanded={allFiles} onClick={() => setAllFiles(!allFiles)}>
          {allFiles ? t.showLess : b.moreFiles(files.length - FIRST_FILES)}
        </button>
      )}
      {check && <CheckLine check={check} />}
      {entry.last_reply && (
        <blockquote class="excerpt">
          <Markdown text={entry.last_reply} />
        </blockquote>
      )}
      <p class="aside">{totals.filter(Boolean).join(" · ")}</p>
    </article>
  );
}

function CheckLine({ check: { command, outcome, exit_code } }: { check: Check }) {
  const t = words();
  const result = outcome === "ok" ? boardWords().passed : outcome ? t.outcome[outcome] : t.noResult;
  return (
    <p class="fact-line row">
      <Icon name="command" />
      <code class="ellipsis" title={command}>
        {command}
      </code>
      <span class="chip push" data-tone={outcome === "ok" ? "good" : outcome === "failed" ? "danger" : "plain"}>
        {exit_code ? `${result} · ${t.exit(exit_code)}` : result}
      </span>
    </p>
  );
}
