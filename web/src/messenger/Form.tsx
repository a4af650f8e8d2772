import { useMemo, useState } from "preact/hooks";
import { controlled } from "../api/client.ts";
import type { ChatSettings, Link, SettingsForm, Tested } from "../api/types.ts";
import { catalog } from "../state/catalog.ts";
import { Effort } from "../steering/draft.ts";
import { Note, Problem } from "../steering/Note.tsx";
import { Age, Spinner } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { messengerWords, placeName } from "../words/messenger.ts";
import { changesOf, type Edits } from "./edits.ts";
import { Field } from "./Field.tsx";
import { LinkState } from "./LinkState.tsx";
import { settings } from "./state.ts";
import { Waiting } from "./Waiting.tsx";

/** One table of the config file. Its fields are whichever the server lists. */
export function Form({ form, link }: { form: SettingsForm; link?: Link }) {
  const m = messengerWords();
  const { table, exists, waiting } = form;
  const effort = useMemo(() => new Effort(), []);
  const [edits, setEdits] = useState<Edits>({});
  const [done, setDone] = useState<string | null>(null);
  const isModel = table === "messenger";
  // Saving anything switches a new platform on.
  const fields = form.fields.filter(({ name }) => exists || name !== "enabled");
  const changes = changesOf(fields, edits);
  const changed = Object.keys(changes).length > 0;
  const moving = fields.some(({ name, moves_keys }) => moves_keys && name in changes);

  const run = (work: () => Promise<string>) =>
    effort.run(async () => {
      setDone(null);
      setDone(await work());
    });
  const apply = async (path: string, body: object) => {
    settings.held.value = await controlled<ChatSettings>(`chat/settings/${table}${path}`, body);
    catalog.checkInfo();
  };
  const save = async () => {
    await apply("", { changes });
    // What was typed while it was being saved stays.
    setEdits((now) => Object.fromEntries(Object.entries(now).filter(([name, edit]) => edit !== edits[name])));
    return m.saved;
  };
  const test = async () => {
    const { sent, name } = await controlled<Tested>(`chat/settings/${table}/test`, { changes });
    return isModel ? m.modelAnswered(name ?? "") : sent ? m.testSent : m.nobodyToTest(name ?? "");
  };
  const onSubmit = (event: Event) => {
    event.preventDefault();
    if (changed) void run(save);
  };
  const name = placeName(table.replace("chat.", ""));
  return (
    <details class="chat-form">
      <summary class="row">
        <Icon name="back" />
        <strong>{name}</strong>
        <span class="aside ellipsis">{link?.problem}</span>
        <span class="row push">
          {waiting.length > 0 && (
            <span class="chip" data-tone="warn">
              <Icon name="hourglass" />
              {m.editsWait}
            </span>
          )}
          {link ? <LinkState link={link} /> : <span class="aside ellipsis">{standing(form)}</span>}
        </span>
      </summary>
      <form aria-label={name} onSubmit={onSubmit}>
        <p class="aside">{m.about[table]}</p>
        {link?.problem && (
          <Note tone="warn" icon="alert" text={link.problem}>
            <Age of={link.since} />
          </Note>
        )}
        {waiting.length > 0 && (
          <Waiting
            key={form.mark}
            form={form}
            onConfirm={() => run(() => apply("/confirm", { mark: form.mark }).then(() => m.applied))}
          />
        )}
        {fields.map((field) => (
          <Field
            key={field.name}
            field={field}
            edit={edits[field.name]}
            moving={moving}
            onEdit={(value) => {
              setDone(null);
              setEdits((now) => ({ ...now, [field.name]: value }));
            }}
          />
        ))}
        <footer>
          <Problem text={effort.problem.value} />
          <div class="row">
            <button type="submit" class="button primary" aria-disabled={!changed}>
              {m.save}
            </button>
            {(isModel || (link && !changed)) && (
              <button type="button" class="button outlined" onClick={() => run(test)}>
                {isModel ? m.testModel : m.testLink}
              </button>
            )}
            {changed && (
              <button type="button" class="button" onClick={() => setEdits({})}>
                {m.undo}
              </button>
            )}
            <p class="row aside toned" data-tone="good" role="status">
              {effort.busy.value ? <Spinner /> : done && <Icon name="check" />}
              {done}
            </p>
          </div>
        </footer>
      </form>
    </details>
  );
}

function standing({ table, exists, fields }: SettingsForm): string {
  const m = messengerWords();
  const setting = (wanted: string) => fields.find(({ name }) => name === wanted)?.value;
  if (table === "messenger") return String(setting("model") ?? m.notSetUp);
  return !exists ? m.notSetUp : setting("enabled") === false ? m.off : m.on;
}
