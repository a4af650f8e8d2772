import type { Session } from "../api/types.ts";
import { moveFocus } from "../picker/Picker.tsx";
import { SessionRow } from "../picker/rows.tsx";
import { catalog, isLive } from "../state/catalog.ts";
import { roughlyNow } from "../state/clock.ts";
import { Choice } from "../ui/Choice.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { shellWords } from "../words/shell.ts";
import { dialog, openFeed } from "./commands.tsx";

const RECENT_SECONDS = 30 * 60;
const FILTERS = {
  agents: (session: Session) =>
    isLive(session) || session.state === "ready" || roughlyNow.value - (session.updated ?? 0) < RECENT_SECONDS,
  working: ({ state }: Session) => state === "working",
  inbox: ({ state }: Session) => state === "needs_you",
};
export type RosterName = keyof typeof FILTERS;
const NAMES = Object.keys(FILTERS) as RosterName[];

export const rosterOf = (name: RosterName) => catalog.sessions.value.filter(FILTERS[name]);

/** The agents of the moment by project: all of them, those at work, or those that need a person. */
export function Roster({ name, close }: { name: RosterName; close: () => void }) {
  const t = shellWords();
  const sessions = rosterOf(name);
  const projects = [...new Set(sessions.map(({ project }) => project?.ref))];
  const head = (
    <Choice
      label={t.rosterTitle}
      options={NAMES}
      chosen={dialog as { value: RosterName | null }}
      draw={(one) => `${t.roster[one]} ${rosterOf(one).length}`}
    />
  );
  return (
    <Dialog class="roster" title={t.command[name]} head={head} onClose={close}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it hears the links in it */}
      <div class="dialog-body" onKeyDown={moveFocus} onClick={(e) => (e.target as Element).closest("a") && close()}>
        {projects.map((ref) => {
          const some = sessions.filter(({ project }) => project?.ref === ref);
          return (
            <div key={ref}>
              <h3 class="label ellipsis">{some[0]?.project?.name ?? t.noProject}</h3>
              {some.map((session) => (
                <SessionRow key={session.id} session={session} open={session.id === openFeed.value?.watched} />
              ))}
            </div>
          );
        })}
        {!sessions.length && <p class="nothing">{t.rosterEmpty[name]}</p>}
      </div>
    </Dialog>
  );
}
