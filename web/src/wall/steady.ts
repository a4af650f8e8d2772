import { computed, type ReadonlySignal } from "@preact/signals";

/** A computed value of plain data, which tells of a change only when its content differs. */
export function steady<T>(compute: () => T): ReadonlySignal<T> {
  const text = computed(() => JSON.stringify(compute()));
  return computed(() => JSON.parse(text.value));
}
