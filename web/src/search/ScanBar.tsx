import { Icon } from "../ui/Icon.tsx";
import { searchWords } from "../words/search.ts";
import type { Scan } from "./useScan.ts";

interface Props {
  scan: Scan | null;
  indexOff: boolean;
  start: () => void;
  stop: () => void;
  leave: () => void;
}

/** One button starts, stops and leaves a scan, so that it keeps the keyboard's focus throughout. */
export function ScanBar({ scan, indexOff, start, stop, leave }: Props) {
  const s = searchWords();
  const progress = scan?.step?.progress;
  const running = scan && !scan.ended;
  const standing = running ? s.scanning : scan?.step?.done ? s.scanned : s.scanStopped;
  return (
    <span class="scan row push">
      {scan && <span class="aside">{standing(progress?.logs_done ?? 0, progress?.logs_total ?? 0)}</span>}
      {running && <progress aria-label={s.scan} value={progress?.bytes_done ?? 0} max={progress?.bytes_total || 1} />}
      <button type="button" class="button outlined" title={s.scanHelp} onClick={running ? stop : scan ? leave : start}>
        <Icon name={running ? "square" : scan ? "back" : "thinking"} />
        {running ? s.stop : scan ? s.leaveScan : indexOff ? s.scanLogs : s.scan}
      </button>
    </span>
  );
}
