import type { ComponentChildren, RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../ui/Icon.tsx";
import { choosingCandidate } from "../ui/keys.ts";
import { steeringWords } from "../words/steering.ts";
import { obstacleWords } from "./act.ts";
import type { Draft } from "./draft.ts";
import { addressOf, IMAGE_TYPES } from "./images.ts";
import "./steering.css";

interface Props {
  draft: Draft;
  label: string;
  placeholder: string;
  takesImages: boolean;
  field: RefObject<HTMLTextAreaElement | null>;
  onSubmit: () => void;
  /** The buttons under the text. */
  children: ComponentChildren;
}

/** A field that grows with its text, and takes images by paste or drop. */
export function MessageBox({ draft, label, placeholder, takesImages, field, onSubmit, children }: Props) {
  const t = steeringWords();
  const text = draft.text.value;
  const [dragging, setDragging] = useState(false);
  useLayoutEffect(() => {
    const element = field.current;
    if (!element) return;
    element.style.height = "auto";
    if (text) element.style.height = `${element.scrollHeight}px`;
  }, [text]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.shiftKey || choosingCandidate(event)) return;
    if (event.key === "ArrowUp" && !draft.text.peek()) draft.text.value = draft.lastSent;
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (!event.repeat) onSubmit();
  };
  const receive = (event: Event, data: DataTransfer | null) => {
    setDragging(false);
    if (!data?.files.length) return;
    event.preventDefault();
    void draft.attach([...data.files], takesImages);
  };
  // Cells copied from a spreadsheet come with a picture of themselves. Their text is what was meant.
  const onPaste = (event: ClipboardEvent) => {
    const data = event.clipboardData;
    if (!(data?.types.includes("text/html") && data.getData("text/plain"))) receive(event, data);
  };
  const onDragOver = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(true);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a button does what a drop does
    <div
      class={dragging ? "message-box dragging" : "message-box"}
      onDragOver={onDragOver}
      onDragLeave={() => setDragging(false)}
      onDrop={(event) => receive(event, event.dataTransfer)}
    >
      {draft.attachments.value.length > 0 && (
        <ul class="attachments">
          {draft.attachments.value.map((one, place) => (
            <li key={place}>
              <img src={addressOf(one.image)} alt={one.name} />
              <button type="button" class="button" aria-label={t.detach(one.name)} onClick={() => draft.detach([one])}>
                <Icon name="cross" />
              </button>
            </li>
          ))}
        </ul>
      )}
      <textarea
        ref={field}
        rows={1}
        aria-label={label}
        aria-description={t.keys}
        placeholder={placeholder}
        enterkeyhint="send"
        value={text}
        onInput={(event) => {
          draft.text.value = event.currentTarget.value;
        }}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <div class="row tools">{children}</div>
    </div>
  );
}

export function AttachButton({ draft, takesImages }: { draft: Draft; takesImages: boolean }) {
  const t = steeringWords();
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      <button
        type="button"
        class={takesImages ? "button" : "button unable"}
        aria-label={t.attach}
        title={takesImages ? t.attach : obstacleWords("no_images")}
        onClick={() => (takesImages ? chooser.current?.click() : draft.attach([], false))}
      >
        <Icon name="image" />
      </button>
      <input
        ref={chooser}
        type="file"
        hidden
        multiple
        accept={IMAGE_TYPES.join()}
        onChange={({ currentTarget }) => {
          void draft.attach([...(currentTarget.files ?? [])], takesImages);
          currentTarget.value = "";
        }}
      />
    </>
  );
}
