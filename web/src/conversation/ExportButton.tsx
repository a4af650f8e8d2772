import { useState } from "preact/hooks";
import { api, messageOf } from "../api/client.ts";
import type { Session } from "../api/types.ts";
import type { Feed } from "../state/feed.ts";
import { download } from "../ui/download.ts";
import { Icon } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { paneWords } from "../words/panes.ts";

const LONGEST_NAME_WORDS = 8;

function fileName({ title }: Session): string {
  const parts = title?.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu) ?? ["session"];
  return `${parts.slice(0, LONGEST_NAME_WORDS).join("-")}.md`;
}

export function ExportButton({ feed }: { feed: Feed }) {
  const p = paneWords();
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);
  const start = async () => {
    const session = feed.session.peek();
    if (!session || busy) return;
    setBusy(true);
    setProblem(null);
    await download(api.export(session.id), fileName(session)).catch((error) => setProblem(messageOf(error)));
    setBusy(false);
  };
  return (
    <>
      <button type="button" class="button" title={p.export} aria-label={p.export} aria-busy={busy} onClick={start}>
        <Icon name={busy ? "spinner" : "download"} />
      </button>
      {problem && (
        <button type="button" class="export-problem callout toned" data-tone="danger" onClick={() => setProblem(null)}>
          <span role="alert">{p.exportFailed + words().colon + problem}</span>
        </button>
      )}
    </>
  );
}
