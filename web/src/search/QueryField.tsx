import { useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../ui/Icon.tsx";
import { choosingCandidate } from "../ui/keys.ts";
import { searchWords } from "../words/search.ts";

interface Props {
  text: string;
  search: (text: string) => void;
  /** Enter was pressed. With Shift, it is `deep`. */
  enter: (deep: boolean) => void;
}

/** The field keeps its own text, so that nothing is written into it, or searched for, during a composition. */
export function QueryField({ text, search, enter }: Props) {
  const s = searchWords();
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (field.current && field.current.value !== text) field.current.value = text;
  }, [text]);
  useLayoutEffect(() => {
    // A dialog that led here hands the focus back as it closes.
    queueMicrotask(() => field.current?.focus());
  }, []);
  const commit = () => search(field.current?.value ?? "");
  return (
    <label class="query filter field row">
      <Icon name="search" />
      <input
        ref={field}
        type="search"
        aria-label={s.search}
        placeholder={s.placeholder}
        spellcheck={false}
        autocomplete="off"
        autocapitalize="off"
        onInput={(event) => event.isComposing || commit()}
        onCompositionEnd={commit}
        onKeyDown={(event) => {
          // Safari ends a composition before the Enter that ends it, which then has this code.
          if (event.key === "Enter" && !choosingCandidate(event)) enter(event.shiftKey);
        }}
      />
    </label>
  );
}
