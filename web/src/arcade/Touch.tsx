import { useRef } from "preact/hooks";
import { Icon } from "../ui/Icon.tsx";
import { arcadeWords } from "../words/arcade.ts";
import type { Cabinet } from "./cabinet.ts";
import { KEY_OF } from "./keys.ts";

/** The five keys as buttons, or for a game that takes text a box that brings up a phone's keyboard. */
export function Touch({ cabinet }: { cabinet: Cabinet }) {
  const t = arcadeWords();
  if (cabinet.match.value?.game.takesText) return <Letters cabinet={cabinet} />;
  return (
    <div class="arcade-pad">
      {Object.values(KEY_OF).map((key) => (
        <button
          key={key}
          type="button"
          class="button"
          tabIndex={-1}
          data-key={key}
          aria-label={t.key[key]}
          onPointerDown={() => cabinet.press(key)}
          onPointerUp={() => cabinet.keys.up(key)}
          onPointerLeave={() => cabinet.keys.up(key)}
          onContextMenu={(event) => event.preventDefault()}
        >
          {key === "space" ? t.key.space : <Icon name="down" />}
        </button>
      ))}
    </div>
  );
}

/** A phone's keyboard names no keys, and composes whole words. So what is typed is what the text has gained. */
function Letters({ cabinet }: { cabinet: Cabinet }) {
  const length = useRef(0);
  return (
    <input
      class="field arcade-letters"
      aria-label={arcadeWords().typeHere}
      placeholder={arcadeWords().typeHere}
      inputMode="email"
      autocapitalize="off"
      autocomplete="off"
      spellcheck={false}
      onInput={({ currentTarget: { value } }) => {
        cabinet.keys.type(value.slice(length.current));
        length.current = value.length;
      }}
    />
  );
}
