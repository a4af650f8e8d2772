import type { SettingField, SettingValue } from "../api/types.ts";

/** What a person has typed or chosen, by a setting's name. Null takes a secret away. */
export type Edits = Readonly<Record<string, string | boolean | null>>;

/** A setting as its control shows it. */
export function shownValue({ kind, secret, value, items }: SettingField): string | boolean {
  if (kind === "switch") return value === true;
  return kind === "list" && !secret ? items.join(", ") : String(value ?? "");
}

/** Only what differs is sent, so that a save neither undoes nor confirms any other edit of the file. */
export function changesOf(fields: SettingField[], edits: Edits): Record<string, SettingValue> {
  const changes: Record<string, SettingValue> = {};
  for (const field of fields) {
    const typed = edits[field.name];
    const edit = typeof typed === "string" ? typed.trim() : typed;
    if (edit === undefined || edit === shownValue(field)) continue;
    // A secret list is of addresses, and an address may hold a comma.
    const between = field.secret ? /\s+/ : /[,，、]/;
    changes[field.name] = field.kind === "list" && typeof edit === "string" ? edit.split(between) : edit;
  }
  return changes;
}
