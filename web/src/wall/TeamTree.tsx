import { Fragment } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Host } from "../fleet/parts.tsx";
import { Icon } from "../ui/Icon.tsx";
import { editorWords } from "../words/editor.ts";
import { words } from "../words/index.ts";
import { wallWords } from "../words/wall.ts";
import type { Agent } from "./agent.ts";
import { Dot } from "./Dot.tsx";
import { type Repository, type TeamFile, teamFiles } from "./teamFiles.ts";
import "./team-tree.css";

const FILES_AT_ONCE = 200;

export function TeamTree({ agents }: { agents: readonly Agent[] }) {
  const w = wallWords();
  const repositories = teamFiles(agents);
  return (
    <section class="team-tree" aria-label={w.files}>
      <div class="walled">
        <h2 class="label">{w.files}</h2>
        {repositories.map((repository) => (
          <Files key={repository.key} repository={repository} />
        ))}
        {!repositories.length && <p class="nothing">{w.noFiles}</p>}
      </div>
    </section>
  );
}

function Files({ repository: { name, host, files } }: { repository: Repository }) {
  const [most, setMost] = useState(FILES_AT_ONCE);
  const drawn = files.filter(({ collides }, index) => index < most || collides);
  return (
    <details open>
      <summary class="row">
        <Icon name="back" />
        <strong class="ellipsis">{name ?? wallWords().noFolder}</strong>
        <Host of={{ host }} />
        <span class="aside push">{files.length}</span>
      </summary>
      <ul class="team-files">
        {drawn.map((file, index) => (
          <Fragment key={file.ref}>
            {file.folder !== (drawn[index - 1]?.folder ?? "") && (
              <li class="team-folder ellipsis" title={file.folder}>
                {file.folder}
              </li>
            )}
            <FileRow file={file} />
          </Fragment>
        ))}
      </ul>
      {drawn.length < files.length && (
        <button type="button" class="button" onClick={() => setMost(most + FILES_AT_ONCE)}>
          {words().showMore}
        </button>
      )}
    </details>
  );
}

/** Any edit makes the whole tree anew, so a row is drawn again only when what it shows has changed. */
function FileRow({ file }: { file: TeamFile }) {
  const { ref, path, folder, name, edits, deleted, collides, agents } = file;
  const w = wallWords();
  const open = (agent: Agent) => agent.focus.shown.value === ref;
  const who = agents.map((agent) => `${agent.id} ${agent.name.value} ${open(agent)}`).join();
  return useMemo(() => {
    const facts = [editorWords().editCount(edits), deleted && editorWords().deleted, collides && w.collisionHelp];
    return (
      <li class="team-file" data-nested={folder ? "" : undefined} data-collides={collides || undefined}>
        <button
          type="button"
          class={deleted ? "row deleted" : "row"}
          title={[path, ...facts].filter(Boolean).join("\n")}
          onClick={() => agents[0]?.focus.openFile(ref)}
        >
          <span class="name ellipsis">{name}</span>
          {collides && (
            <span class="chip" data-tone="danger">
              <Icon name="broken" />
              {w.collision}
            </span>
          )}
          <span class="edits push">{edits || ""}</span>
        </button>
        {agents
          .toSorted((a, b) => a.number - b.number)
          .map((agent) => {
            const label = w.openIn(agent.name.value) + (open(agent) ? ` (${w.hasOpen})` : "");
            return (
              <button
                key={agent.id}
                type="button"
                title={label}
                aria-label={label}
                onClick={() => agent.focus.openFile(ref)}
              >
                <Dot id={agent.id} sign={agent.number} hollow={!open(agent)} />
              </button>
            );
          })}
      </li>
    );
  }, [w, path, edits, deleted, collides, who]);
}
