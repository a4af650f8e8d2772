import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { shellWords } from "../words/shell.ts";
import { Icon } from "./Icon.tsx";
import "./dialog.css";

interface Props {
  class: string;
  title: string;
  /** In place of the title. */
  head?: ComponentChildren;
  onClose: () => void;
  children: ComponentChildren;
}

/** The browser's modal dialog, which holds the focus, closes on Escape and hands the focus back. */
export function Dialog({ class: name, title, head, onClose, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape does what a click on the backdrop does
    <dialog
      ref={element}
      class={`dialog ${name}`}
      aria-label={title}
      onCancel={(event) => {
        // A file field's cancel event bubbles, when its chooser is closed with no file.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose();
      }}
      onClick={(event) => event.target === event.currentTarget && onClose()}
    >
      <div class="dialog-head row">
        {head ?? <h2>{title}</h2>}
        <button type="button" class="button push" aria-label={shellWords().close} onClick={onClose}>
          <Icon name="cross" />
        </button>
      </div>
      {children}
    </dialog>
  );
}
