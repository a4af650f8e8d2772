import { catalog } from "../state/catalog.ts";
import { words } from "../words/index.ts";

export function IndexingProgress() {
  const indexing = catalog.indexing.value;
  if (!indexing) return null;
  return (
    <label class="indexing aside" title={words().partialTotals}>
      <span>{words().indexing(indexing.logs_done, indexing.logs_total)}</span>
      <progress value={indexing.bytes_done} max={indexing.bytes_total || 1} />
    </label>
  );
}
