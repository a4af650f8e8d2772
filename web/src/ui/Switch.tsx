import type { Signal } from "@preact/signals";

export function Switch({ on, label }: { on: Signal<boolean>; label: string }) {
  const toggle = () => {
    on.value = !on.value;
  };
  return (
    <button type="button" class="button switch" role="switch" aria-checked={on.value} onClick={toggle}>
      {label}
    </button>
  );
}
