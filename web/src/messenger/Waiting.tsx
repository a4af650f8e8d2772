import { useState } from "preact/hooks";
import type { SettingField, SettingsForm } from "../api/types.ts";
import { SteadyButton } from "../requests/Steady.tsx";
import { Visible } from "../requests/Visible.tsx";
import { messengerWords } from "../words/messenger.ts";
import { requestWords } from "../words/requests.ts";
import { shownValue } from "./edits.ts";
import { labelOf } from "./Field.tsx";

function valueWords(field: SettingField): string {
  const m = messengerWords();
  if (field.secret) return m.newSecret;
  const value = shownValue(field);
  return value === true ? m.on : value || m.off;
}

/** The edits of the config file that are not in force until a person applies them. */
export function Waiting({ form, onConfirm }: { form: SettingsForm; onConfirm: () => void }) {
  const m = messengerWords();
  const [early, setEarly] = useState(false);
  return (
    <div class="callout waiting-edits request" data-tone="warn">
      <p>{m.waitingWhy}</p>
      <dl>
        {form.waiting.map(({ field, host }) => (
          <div key={field.name}>
            <dt>{labelOf(field)}</dt>
            <dd>{field.is_set ? <Visible text={valueWords(field)} /> : m.blank}</dd>
            {host && <dd class="aside">{m.goesTo(host)}</dd>}
          </div>
        ))}
      </dl>
      <div class="decide">
        <div class="row">
          <SteadyButton class="outlined" onPress={onConfirm} onEarly={() => setEarly(true)}>
            {m.applyEdits}
          </SteadyButton>
        </div>
        <p class="aside">{early && requestWords().tooEarly}</p>
      </div>
    </div>
  );
}
