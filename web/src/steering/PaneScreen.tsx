import { useEffect, useState } from "preact/hooks";
import { controlled } from "../api/client.ts";
import type { Screen } from "../api/types.ts";
import { tabHidden } from "../state/settings.ts";
import { Terminal } from "../ui/Terminal.tsx";
import { steeringWords } from "../words/steering.ts";
import { whyUnloaded } from "./act.ts";
import { Problem } from "./Note.tsx";
import { ToType } from "./ToType.tsx";

const AGAIN_MS = 400;

/** The pane, read again and again for as long as someone can see it. */
export function PaneScreen({ id, host, attach }: { id: string; host: string | null; attach: string | null }) {
  const t = steeringWords();
  const [{ screen, problem }, setSeen] = useState<{ screen?: Screen; problem?: string }>({});
  const hidden = tabHidden.value;
  useEffect(() => {
    let watching = !hidden;
    void (async () => {
      while (watching) {
        const seen = await controlled<Screen>(`sessions/${encodeURIComponent(id)}/screen`).then(
          (screen) => ({ screen }),
          (error) => ({ problem: whyUnloaded(error) }),
        );
        if (watching) setSeen(seen);
        await new Promise((resolve) => setTimeout(resolve, AGAIN_MS));
      }
    })();
    return () => {
      watching = false;
    };
  }, [id, hidden]);
  return (
    <>
      <Problem text={problem} />
      {screen && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
        <section class="pane-screen" aria-label={t.screen} tabIndex={0} style={{ "--columns": screen.columns }}>
          <Terminal text={screen.text} />
        </section>
      )}
      {attach && (
        <>
          <p class="row aside">
            {t.toAttach}
            {screen && <span class="push">{`${t.live} · ${screen.columns}×${screen.rows}`}</span>}
          </p>
          <ToType command={attach} host={host} />
        </>
      )}
    </>
  );
}
