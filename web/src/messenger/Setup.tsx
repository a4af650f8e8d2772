import { useEffect } from "preact/hooks";
import type { ChatStatus } from "../api/types.ts";
import { SkeletonLines } from "../layout/Skeleton.tsx";
import { catalog } from "../state/catalog.ts";
import { messengerWords } from "../words/messenger.ts";
import { Form } from "./Form.tsx";
import { Pairings } from "./Pairings.tsx";
import { settings, useKept } from "./state.ts";
import "./setup.css";

export function Setup({ chat }: { chat: ChatStatus }) {
  const m = messengerWords();
  const saved = useKept(settings);
  // The stream announces neither an edit of the file that waits, nor a pairing revoked from the command line.
  useEffect(settings.reload, [catalog.info.value]);
  if (!saved) return <SkeletonLines />;
  const forms = (start: string) =>
    saved.forms
      .filter(({ table }) => table.startsWith(start))
      .map((form) => (
        <Form key={form.table} form={form} link={chat.links.find((one) => form.table === `chat.${one.platform}`)} />
      ));
  return (
    <div class="messenger-scroll">
      <div class="chat-setup">
        <p class="aside">{m.savedWhere}</p>
        <h2 class="label">{m.platforms}</h2>
        {forms("chat.")}
        <h2 class="label">{m.pairing}</h2>
        <Pairings pairings={saved.pairings} possible={chat.links.length > 0} />
        <h2 class="label">{m.more}</h2>
        {forms("messenger")}
        {forms("notify")}
      </div>
    </div>
  );
}
