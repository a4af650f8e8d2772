import { useId } from "preact/hooks";
import type { SettingField } from "../api/types.ts";
import { messengerWords } from "../words/messenger.ts";
import { type Edits, shownValue } from "./edits.ts";

interface Props {
  field: SettingField;
  edit: Edits[string] | undefined;
  /** Whether the address that the table's secrets go to is being changed. */
  moving: boolean;
  onEdit: (value: Edits[string]) => void;
}

/** A setting that has no words yet goes by its name in the file. */
export const labelOf = ({ name }: SettingField) => messengerWords().fields[name]?.[0] ?? name;

export function Field({ field, edit, moving, onEdit }: Props) {
  const m = messengerWords();
  const id = useId();
  const { name, secret, is_set, variable } = field;
  const needed = secret && is_set && moving && edit !== null && !edit;
  const help = needed ? m.keyAgain : variable ? m.fromVariable(variable) : m.fields[name]?.[1];
  const common = { id, "aria-describedby": `${id}-help`, disabled: variable !== null && !(secret && moving) };
  return (
    <div class="chat-field">
      <label for={id}>{labelOf(field)}</label>
      <div class="row">
        <Control field={field} edit={edit} needed={needed} common={common} onEdit={onEdit} />
        {secret && is_set && !variable && (
          <button type="button" class="button outlined" onClick={() => onEdit(edit === null ? "" : null)}>
            {edit === null ? m.keep : m.remove}
            <span class="unseen"> {labelOf(field)}</span>
          </button>
        )}
      </div>
      <p id={`${id}-help`} class={needed ? "aside toned" : "aside"} data-tone={needed ? "warn" : undefined}>
        {help}
      </p>
    </div>
  );
}

interface ControlProps extends Omit<Props, "moving"> {
  /** The secret has to be typed again. */
  needed: boolean;
  common: { id: string; "aria-describedby": string; disabled: boolean };
}

function Control({ field, edit, needed, common, onEdit }: ControlProps) {
  const m = messengerWords();
  const { kind, secret, is_set } = field;
  const value = edit ?? shownValue(field);
  if (kind === "switch") {
    return (
      <button
        {...common}
        type="button"
        class="button switch"
        role="switch"
        aria-checked={value === true}
        onClick={() => onEdit(!value)}
      />
    );
  }
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }) => onEdit(currentTarget.value);
  const filled = { ...common, class: "field", value: String(value) };
  if (kind === "choice") {
    return (
      <select {...filled} onChange={onInput}>
        {field.optional && <option value="">{m.usual}</option>}
        {field.choices.map((choice) => (
          <option key={choice} value={choice}>
            {m.choices[choice] ?? choice}
          </option>
        ))}
      </select>
    );
  }
  if (secret) {
    return (
      <input
        {...filled}
        type="password"
        autocomplete="new-password"
        aria-invalid={needed}
        placeholder={edit === null ? m.willBeRemoved : is_set ? m.secretSet : m.notSet}
        onInput={onInput}
      />
    );
  }
  return (
    <input
      {...filled}
      type="text"
      inputMode={kind === "number" ? "decimal" : kind === "address" ? "url" : "text"}
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      onInput={onInput}
    />
  );
}
