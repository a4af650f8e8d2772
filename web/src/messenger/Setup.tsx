import type { ChatStatus } from "../api/types.ts";
import { SkeletonLines } from "../layout/Skeleton.tsx";
import { messengerWords } from "../words/messenger.ts";
import { Form } from "./Form.tsx";
import { Pairings } from "./Pairings.tsx";
import { settings, useKept } from "./state.ts";
import "./setup.css";

export function Setup({ chat }: { chat: ChatStatus }) {
  const m = messengerWords();
  const saved = useKept(settings);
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
