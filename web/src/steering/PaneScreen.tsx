import { api } from "../api/client.ts";
import type { Screen } from "../api/types.ts";
import { tabHidden } from "../state/settings.ts";
import { usePolled } from "../state/usePolled.ts";
import { Terminal } from "../ui/Terminal.tsx";
import { steeringWords } from "../words/steering.ts";
import { whyUnloaded } from "./act.ts";
import { Problem } from "./Note.tsx";
import { ToType } from "./ToType.tsx";

const AGAIN_MS = 400;

const look = (id: string): Promise<{ screen?: Screen; problem?: string }> =>
  api.screen(id).then(
    (screen) => ({ screen }),
    (error) => ({ problem: whyUnloaded(error) }),
  );

/** The pane, read again and again for as long as someone can see it. */
export function PaneScreen({ id, host, attach }: { id: string; host: string | null; attach: string | null }) {
  const t = steeringWords();
  const { screen, problem } = usePolled(() => look(id), AGAIN_MS, !tabHidden.value) ?? {};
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
