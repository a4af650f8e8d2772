import { useRef } from "preact/hooks";
import { Icon } from "../ui/Icon.tsx";
import { useBriefly } from "../ui/useBriefly.ts";
import { lockWords } from "../words/lock.ts";
import "./locked.css";

const COPIED_MS = 2000;

/** A command for the person's own shell, with a button that copies it. */
export function ToType({ command, label = lockWords().copy }: { command: string; label?: string }) {
  const t = lockWords();
  const [copied, showCopied] = useBriefly(COPIED_MS);
  const text = useRef<HTMLElement>(null);
  // Plain http from another machine has no clipboard. Selected text can still be copied by hand.
  const select = () => text.current && getSelection()?.selectAllChildren(text.current);
  const copy = () => navigator.clipboard?.writeText(command).then(showCopied, select) ?? select();
  return (
    <div class="to-copy">
      <code ref={text} class="to-type">
        {command}
      </code>
      <button type="button" class="button" title={label} aria-label={copied ? t.copied : label} onClick={copy}>
        <Icon name={copied ? "check" : "copy"} />
      </button>
    </div>
  );
}
