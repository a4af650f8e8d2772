import { useState } from "preact/hooks";
import type { Session } from "../api/types.ts";
import { Band, Name, Origin } from "../board/parts.tsx";
import { lookOf } from "../board/standing.ts";
import { absent, machine, machineSessions } from "../fleet/machine.ts";
import { isUnreachable, keyOn, memberOf, unreachableWords } from "../fleet/members.ts";
import { Host, MachineFilter, Missing } from "../fleet/parts.tsx";
import { SkeletonLines } from "../layout/Skeleton.tsx";
import { hasAlert } from "../requests/Alerts.tsx";
import { useFocusHandedUp } from "../requests/focus.ts";
import { RequestCard } from "../requests/RequestCard.tsx";
import { catalog } from "../state/catalog.ts";
import { linkTo, sessionPath } from "../state/route.ts";
import { Age } from "../ui/badges.tsx";
import { Icon } from "../ui/Icon.tsx";
import { boardWords } from "../words/board.ts";
import { fleetWords } from "../words/fleet.ts";
import { words } from "../words/index.ts";
import { moment, relativeTo } from "../words/phrases.ts";
import { useHeld } from "./held.ts";
import { canNotify, notifying } from "./notify.ts";
import "./inbox.css";

export function Inbox() {
  const [b, f] = [boardWords(), fleetWords()];
  const sessions = machineSessions.value;
  const unsure = absent.value.length > 0;
  const waits = sessions
    .filter(({ attention }) => attention)
    .sort((one, other) => (one.attention?.since ?? 0) - (other.attention?.since ?? 0));
  const alerted = sessions.filter((session) => !session.attention && hasAlert(session));
  const refs = new Set(sessions.flatMap((session) => session.collisions.map(({ ref }) => keyOn(session, ref))));
  return (
    <main class="inbox" tabIndex={-1}>
      <div>
        <header class="row">
          <h1>{b.inbox}</h1>
          {waits.length > 0 && <span class="aside">{b.waiting(waits.length)}</span>}
          <MachineFilter />
          {canNotify && <NotifySwitch />}
        </header>
        <Missing members={absent.value} />
        {!catalog.loaded.value && <SkeletonLines />}
        {catalog.loaded.value && !waits.length && !alerted.length && (
          <p class="all-clear">
            <Icon name={unsure ? "unplugged" : "check"} />
            <strong>{unsure ? f.nothingKnown : machine.value ? f.nothingOn(machine.value) : b.nothingWaits}</strong>
            {!unsure && b.atWork(sessions.filter(({ state }) => state === "working").length)}
          </p>
        )}
        <Waits key={machine.value} ids={[...waits, ...alerted].map(({ id }) => id)} />
        {refs.size > 0 && <h2 class="label">{b.collisions}</h2>}
        {[...refs].map((ref) => (
          <Clash key={ref} file={ref} sessions={sessions} />
        ))}
      </div>
    </main>
  );
}

function Waits({ ids }: { ids: string[] }) {
  const [order, held, pointerEvents] = useHeld(ids);
  return (
    <div class="waits" data-held={held || undefined} {...pointerEvents}>
      {order.map((id) => (
        <Place key={id} session={catalog.byId.value.get(id)} waits={ids.includes(id)} />
      ))}
    </div>
  );
}

function Place({ session, waits }: { session?: Session; waits: boolean }) {
  const place = useFocusHandedUp();
  return (
    <div ref={place} tabIndex={-1}>
      {session && waits ? <Wait session={session} /> : <Gap session={session} />}
    </div>
  );
}

function Gap({ session }: { session?: Session }) {
  const lost = session && isUnreachable(session) && unreachableWords(memberOf(session));
  return (
    <p class="gap row">
      <Icon name={lost ? "unplugged" : "check"} />
      <span class="ellipsis">{[lost || boardWords().noLongerWaits, session?.title].filter(Boolean).join(" · ")}</span>
    </p>
  );
}

function Wait({ session }: { session: Session }) {
  const [t, b] = [words(), boardWords()];
  const { attention, pane, id } = session;
  const asker = attention?.session ?? id;
  const facts = attention && [
    t.since(moment(attention.since)),
    t.certainty[attention.certainty],
    t.via[attention.via],
    asker !== id && b.fromSubagent,
    pane && `${t.pane} ${pane}`,
  ];
  return (
    <article class="tile wait" {...lookOf(session).attributes}>
      <Band session={session} />
      <div class="row">
        <h2>
          <Name session={session} />
        </h2>
        <Host of={session} />
      </div>
      <Origin session={session} project />
      <RequestCard session={session} />
      <footer class="row aside">
        <span>{facts?.filter(Boolean).join(" · ")}</span>
        <a class="button push" {...linkTo(sessionPath(asker))}>
          {b.open}
        </a>
      </footer>
    </article>
  );
}

function Clash({ file, sessions }: { file: string; sessions: Session[] }) {
  const collisionOf = (session: Session) => session.collisions.find(({ ref }) => keyOn(session, ref) === file);
  const editors = sessions.filter(collisionOf);
  const collision = editors[0] && collisionOf(editors[0]);
  if (!collision) return null;
  return (
    <article class="tile clash" data-tone="danger">
      <p class="band row">
        <Icon name="collision" />
        <strong>{boardWords().sameFile}</strong>
        <span class="push">
          <Age of={collision.last} />
        </span>
      </p>
      <code>{relativeTo(editors[0]?.cwd ?? null, collision.path)}</code>
      {editors.map((session) => (
        <div key={session.id}>
          <div class="row">
            <Name session={session} />
            <Host of={session} />
          </div>
          <Origin session={session} project />
        </div>
      ))}
    </article>
  );
}

function NotifySwitch() {
  const b = boardWords();
  const [refused, setRefused] = useState(false);
  const on = notifying.value && Notification.permission === "granted";
  const flip = async () => {
    const granted = !on && (await Notification.requestPermission()) === "granted";
    setRefused(!on && !granted);
    notifying.value = granted;
  };
  return (
    <>
      <button
        type="button"
        class="button switch push"
        role="switch"
        aria-checked={on}
        title={b.notifyHelp}
        onClick={flip}
      >
        {b.notify}
      </button>
      {refused && (
        <p class="aside toned" data-tone="warn" role="alert">
          {b.notifyRefused}
        </p>
      )}
    </>
  );
}
