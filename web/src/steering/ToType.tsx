import { useRef } from "preact/hooks";
import { OnHost } from "../fleet/parts.tsx";
import { Icon } from "../ui/Icon.tsx";
import { useBriefly } from "../ui/useBriefly.ts";
import { lockWords } from "../words/lock.ts";
import "./locked.css";

const COPIED_MS = 2000;

interface Props {
  command: string;
  label?: string;
  /** The machine to run it on, which a fleet has to name. Null is this one. */
  host?: string | null;
}

/** A command for the person's own shell, with a button that copies it. */
export function ToType({ command, label = lockWords().copy, host }: Props) {
  const t = lockWords();
  const [copied, showCopied] = useBriefly(COPIED_MS);
  const text = useRef<HTMLElement>(null);
  // Plain http from another machine has no clipboard. Selected text can still be copied by hand.
  const select = () => text.current && getSelection()?.selectAllChildren(text.current);
  const copy = () => navigator.clipboard?.writeText(command).then(showCopied, select) ?? select();
  return (
    <>
      <div class="to-copy">
        <code ref={text} class="to-type">
          {command}
        </code>
        <button type="button" class="button" title={label} aria-label={copied ? t.copied : label} onClick={copy}>
          <Icon name={copied ? "check" : "copy"} />
        </button>
      </div>
      {host !== undefined && <OnHost of={{ host }} />}
    </>
  );
}
