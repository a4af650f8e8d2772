import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props {
  class?: string;
  details: ComponentChildren;
  children: ComponentChildren;
}

/** Details that show on hover, on focus and on a tap. */
export function Popover({ class: name = "", details, children }: Props) {
  const id = useId();
  return (
    <div class={`popover ${name}`}>
      <button type="button" aria-describedby={id} onKeyDown={(e) => e.key === "Escape" && e.currentTarget.blur()}>
        {children}
      </button>
      <div class="popover-details" role="tooltip" id={id}>
        {details}
      </div>
    </div>
  );
}

/** Names and values in two columns. Those without a value are left out. */
export function Pairs({ pairs }: { pairs: [string, string | number | null][] }) {
  return (
    <dl class="pairs">
      {pairs
        .filter(([, value]) => value !== null)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
