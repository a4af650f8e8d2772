import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props<T> {
  class?: string;
  label: string;
  options: readonly T[];
  chosen: { value: T | null };
  draw: (option: T) => ComponentChildren;
}

/** One of a few options, side by side. They are radio buttons, so the arrow keys work. */
export function Choice<T>({ class: name = "segments", label, options, chosen, draw }: Props<T>) {
  const group = useId();
  return (
    <div class={`choice ${name}`} role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={String(option)}>
          <input
            type="radio"
            name={group}
            checked={chosen.value === option}
            onChange={() => {
              chosen.value = option;
            }}
          />
          {draw(option)}
        </label>
      ))}
    </div>
  );
}
