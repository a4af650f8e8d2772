import { catalog } from "../state/catalog.ts";
import { requestWords } from "../words/requests.ts";
import { Visible } from "./Visible.tsx";

export function Withheld() {
  if (catalog.info.value?.privacy !== "stream") return null;
  const [lead, typed] = catalog.info.value.background
    ? [requestWords().withheldInBackground, "tailtower config set server.redact secrets"]
    : [requestWords().withheld, "--no-stream-mode"];
  return (
    <p class="aside">
      {lead} <code>{typed}</code>
    </p>
  );
}

/** The agent's own account of the call. It proves nothing, so it comes last. */
export function Wording({ tool, title }: { tool: string | null; title: string | null }) {
  if (!tool && !title) return null;
  return (
    <p class="wording aside">
      <Visible text={[tool, title && requestWords().agentSays(title)].filter(Boolean).join(" · ")} prose />
    </p>
  );
}
