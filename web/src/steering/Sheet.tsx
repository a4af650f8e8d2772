import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Action, Choice, Session, Steering, Verb } from "../api/types.ts";
import { refusalOf } from "../fleet/members.ts";
import { Host } from "../fleet/parts.tsx";
import { isOpen, toggle } from "../layout/arrangement.ts";
import { dialog, openFeed } from "../shell/commands.tsx";
import { catalog } from "../state/catalog.ts";
import { navigate, sessionPath } from "../state/route.ts";
import { Spinner } from "../ui/badges.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Icon, type IconName } from "../ui/Icon.tsx";
import { words } from "../words/index.ts";
import { lockWords } from "../words/lock.ts";
import { steeringWords } from "../words/steering.ts";
import { Ask } from "./Ask.tsx";
import { lock, obstacleWords } from "./act.ts";
import { attempt } from "./attempt.ts";
import { Effort } from "./draft.ts";
import { type Step, steer } from "./entries.tsx";
import { HowToUnlock } from "./Locked.tsx";
import { Problem } from "./Note.tsx";
import { addressed } from "./outbox.ts";
import { PaneScreen } from "./PaneScreen.tsx";
import "./dialogs.css";

const ICONS: Record<Verb, IconName> = {
  send: "chat",
  stop: "square",
  resume: "play",
  takeover: "steer",
  set_model: "thinking",
  set_mode: "shield",
  ask: "question",
  screen: "screen",
  end: "power",
};
const VERBS = Object.keys(ICONS) as Verb[];

const close = () => steer(null);

function goToComposer(id: string): void {
  close();
  dialog.value = null;
  if (openFeed.peek()?.id.peek() !== id) navigate(sessionPath(id));
  if (!isOpen("chat")) toggle("chat");
  addressed.value = id;
}

/** All that can be done to one session, and why not the rest. */
export function Sheet({ session: opened, step }: { session: Session; step: Step }) {
  const t = steeringWords();
  const shown = openFeed.value?.present.value;
  const session = shown?.id === opened.id ? shown : (catalog.byId.value.get(opened.id) ?? opened);
  const { id, steering } = session;
  const refusal = refusalOf(session);
  const effort = useMemo(() => new Effort(), []);
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    effort.problem.value = null;
    const find = (selector: string) => body.current?.querySelector<HTMLElement>(selector);
    (find("[aria-current=true]") ?? find("textarea, .doable"))?.focus();
  }, [step]);

  const perform = (action: Action) =>
    effort.run(async () => {
      const receipt = await attempt(action);
      // The person may have closed it meanwhile, and gone on to something else.
      if (!receipt || !body.current) return;
      if (action.type === "resume" || action.type === "takeover") goToComposer(receipt.session ?? id);
      else close();
    });
  const choose = (verb: Verb) => {
    if (verb === "send") goToComposer(id);
    else if (verb === "stop" || verb === "end" || verb === "resume" || verb === "takeover")
      void perform({ type: verb, session: id });
    else steer(session, verb);
  };
  const title = step === "menu" ? lockWords().actions : t.verb[step];
  const head = (
    <>
      {step !== "menu" && (
        <button type="button" class="button back" aria-label={t.back} onClick={() => steer(session)}>
          <Icon name="back" />
        </button>
      )}
      <h2>{title}</h2>
      <span class="aside ellipsis">{session.title ?? words().untitled}</span>
      <Host of={session} />
      {effort.busy.value && <Spinner />}
    </>
  );
  return (
    <Dialog class={`steering-dialog sheet sheet-${step}`} title={title} head={head} onClose={close}>
      <div ref={body} class="dialog-body" aria-busy={effort.busy.value}>
        {refusal ? <p>{obstacleWords(refusal)}</p> : <HowToUnlock />}
        <Problem text={effort.problem.value} />
        {steering && !lock.value && !refusal && (
          <>
            {step === "menu" && <Menu steering={steering} choose={choose} />}
            {step === "ask" && <Ask id={id} />}
            {step === "screen" && <PaneScreen id={id} host={session.host} attach={steering.attach} />}
            {step === "set_model" && (
              <Choices
                choices={steering.models}
                current={steering.model}
                choose={(model) => perform({ type: step, session: id, model })}
              />
            )}
            {step === "set_mode" && (
              <Choices
                choices={steering.modes}
                current={steering.mode}
                choose={(mode) => perform({ type: step, session: id, mode })}
              />
            )}
          </>
        )}
      </div>
    </Dialog>
  );
}

function Menu({ steering: { can, cannot }, choose }: { steering: Steering; choose: (verb: Verb) => void }) {
  const t = steeringWords();
  const reasons = Map.groupBy(VERBS, (verb) => cannot[verb]);
  return (
    <div class="verbs">
      {VERBS.filter((verb) => can.includes(verb)).map((verb) => (
        <button key={verb} type="button" class="menu-row row doable" onClick={() => choose(verb)}>
          <Icon name={ICONS[verb]} />
          <strong>{t.verb[verb]}</strong> <span class="aside push">{t.does[verb]}</span>
        </button>
      ))}
      {can.length < VERBS.length && <h3 class="label">{t.notNow}</h3>}
      <dl class="why-not">
        {[...reasons].map(
          ([obstacle, verbs]) =>
            obstacle && (
              <div key={obstacle}>
                <dt>{verbs.map((verb) => t.verb[verb]).join(" · ")}</dt>
                <dd class="aside">{obstacleWords(obstacle)}</dd>
              </div>
            ),
        )}
      </dl>
    </div>
  );
}

/** Buttons, since the arrow keys in a closed list would switch to each choice on the way. */
function Choices({
  choices,
  current,
  choose,
}: {
  choices: Choice[];
  current: string | null;
  choose(id: string): void;
}) {
  const t = steeringWords();
  return (
    <div class="verbs">
      {choices.map(({ id, label, tier }) => (
        <button
          key={id}
          type="button"
          class="menu-row row doable"
          aria-current={id === current}
          onClick={() => choose(id)}
        >
          <Icon name={id === current ? "check" : "ring"} />
          <strong>{label}</strong>{" "}
          {tier === "bypass" && (
            <span class="chip" data-tone="danger">
              {t.fullAccess}
            </span>
          )}{" "}
          {tier && <span class="aside push">{words().tierHelp[tier]}</span>}
        </button>
      ))}
    </div>
  );
}
