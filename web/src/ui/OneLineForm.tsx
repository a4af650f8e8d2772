import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { choosingCandidate } from "./keys.ts";

interface Props {
  label: string;
  action: string;
  initial?: string;
  secret?: boolean;
  maxLength?: number;
  onSubmit: (text: string) => void;
  onCancel?: () => void;
  children?: ComponentChildren;
}

/** A focused field with a button. Keys that belong to an input method neither submit nor cancel it. */
export function OneLineForm({ label, action, initial, secret, maxLength, onSubmit, onCancel, children }: Props) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.select();
  }, []);
  const submit = () => onSubmit(field.current?.value ?? "");
  const onKeyDown = (event: KeyboardEvent) => {
    if (choosingCandidate(event)) return;
    if (event.key === "Enter") submit();
    if (event.key === "Escape") onCancel?.();
  };
  return (
    <div class="row one-line-form">
      <input
        ref={field}
        class="field"
        {...(secret ? { type: "password" } : { type: "text" })}
        aria-label={label}
        autocomplete="off"
        spellcheck={false}
        defaultValue={initial}
        maxLength={maxLength}
        onKeyDown={onKeyDown}
      />
      <button type="button" class="button primary" onClick={submit}>
        {action}
      </button>
      {children}
    </div>
  );
}
