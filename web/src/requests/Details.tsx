import { useMemo, useState } from "preact/hooks";
import type { Request } from "../api/types.ts";
import { argumentText } from "../state/events.ts";
import { Diff } from "../ui/Diff.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Markdown } from "../ui/Markdown.tsx";
import { requestWords } from "../words/requests.ts";
import { differencesOf } from "./difference.ts";
import { spelledOut } from "./pieces.ts";
import { Visible } from "./Visible.tsx";

export type Asked = Pick<Request, "command" | "cwd" | "paths" | "changes" | "input" | "plan">;

const visible = (text: string) => <Visible text={text} />;

/** What would be done, whole. */
export function Details({ command, cwd, paths, changes, input, plan }: Asked) {
  const r = requestWords();
  const otherPaths = paths.filter((path) => !changes.some((change) => change.path === path));
  return (
    <>
      {command && <pre class="exact asked-command">{visible(command)}</pre>}
      {otherPaths.map((path, place) => (
        <pre key={place} class="exact">
          {visible(path)}
        </pre>
      ))}
      {changes.map((change, place) => (
        <Diff key={place} change={change} cwd={null} draw={visible} />
      ))}
      {plan && <Plan text={plan} />}
      {Object.entries(input ?? {}).map(([name, value]) => (
        <pre key={name} class="argument">
          <span class="aside">{visible(name)}: </span>
          {visible(argumentText(value))}
        </pre>
      ))}
      {cwd && command && (
        <pre class="argument">
          <span class="aside">{r.runsIn} </span>
          {visible(cwd)}
        </pre>
      )}
    </>
  );
}

/** Markdown draws neither a link's address nor its definition, and turns an entity into any character, unmarked. */
const MAY_HIDE = /\][:(]|&#?\w+;/;

function Plan({ text }: { text: string }) {
  const [asWritten, setAsWritten] = useState(() => MAY_HIDE.test(text));
  const spelled = useMemo(() => spelledOut(text), [text]);
  return (
    <div class="plan">
      <button
        type="button"
        class="button switch"
        role="switch"
        aria-checked={asWritten}
        onClick={() => setAsWritten(!asWritten)}
      >
        {requestWords().asWritten}
      </button>
      {asWritten ? (
        <pre>
          <Visible text={text} prose />
        </pre>
      ) : (
        <Markdown text={spelled} />
      )}
    </div>
  );
}

export function Changed({ previous, request }: { previous: Request; request: Request }) {
  const r = requestWords();
  const differences = useMemo(() => differencesOf(previous, request), [previous, request]);
  return (
    <div class="changed callout" data-tone="danger">
      <strong class="row toned">
        <Icon name="alert" />
        {r.changed}
      </strong>
      {differences.length === 0 && <p>{r.changedUnseen}</p>}
      {differences.map(([field, { start, was, now, end }]) => (
        <dl key={field}>
          <dt class="aside">{r.was(r.field[field])}</dt>
          <dd>
            {visible(start)}
            {was && <del>{visible(was)}</del>}
            {visible(end)}
          </dd>
          <dt class="aside">{r.now}</dt>
          <dd>
            {visible(start)}
            {now && <ins>{visible(now)}</ins>}
            {visible(end)}
          </dd>
        </dl>
      ))}
    </div>
  );
}
