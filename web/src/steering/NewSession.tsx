import { signal, useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { controlled } from "../api/client.ts";
import type { Launchpad, Receipt, Startable } from "../api/types.ts";
import { machine } from "../fleet/machine.ts";
import { memberOf } from "../fleet/members.ts";
import { remembered, rememberedText } from "../state/remembered.ts";
import { navigate, sessionPath } from "../state/route.ts";
import { useLoaded } from "../state/useLoaded.ts";
import { Spinner } from "../ui/badges.tsx";
import { Choice } from "../ui/Choice.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { words } from "../words/index.ts";
import { shellWords } from "../words/shell.ts";
import { steeringWords } from "../words/steering.ts";
import { lock, obstacleWords, unlocked } from "./act.ts";
import { attempt } from "./attempt.ts";
import { Draft } from "./draft.ts";
import { HowToUnlock } from "./Locked.tsx";
import {
  AgentField,
  bound,
  Field,
  MachineField,
  ModelField,
  ModelNameField,
  PresetField,
  routeOn,
  WorkspaceField,
} from "./launchFields.tsx";
import { AttachButton, MessageBox } from "./MessageBox.tsx";
import { Note, Problem } from "./Note.tsx";
import { addressed, outboxOf } from "./outbox.ts";
import { ToType } from "./ToType.tsx";
import "./dialogs.css";

const WAYS = ["start", "run"] as const;
// The preset is not among these: each session begins again from the one that asks.
const lastWay = remembered("launch.way", WAYS);
const lastAgent = rememberedText("launch.agent");
const lastWorkspace = rememberedText("launch.workspace");
const draft = new Draft("new");

export function NewSession({ close }: { close: () => void }) {
  return (
    <Dialog class="steering-dialog new-session" title={shellWords().command.newSession} onClose={close}>
      <div class="dialog-body">{lock.value ? <HowToUnlock /> : unlocked.value && <Where close={close} />}</div>
    </Dialog>
  );
}

/** It starts from the machine that the page is filtered to, if that takes actions, and else from this one. */
function Where({ close }: { close: () => void }) {
  const filtered = memberOf({ host: machine.peek() });
  const [host, setHost] = useState(filtered?.steerable && !filtered.local ? filtered.name : null);
  return (
    <>
      <MachineField host={host} choose={setHost} />
      <Loading key={host} host={host} close={close} />
    </>
  );
}

type Target = { host: string | null; close: () => void };

function Loading({ host, close }: Target) {
  // Someone who was told to install an agent comes back from their terminal.
  const returns = useSignal(0);
  useEffect(() => {
    const look = () => (returns.value += 1);
    addEventListener("focus", look);
    return () => removeEventListener("focus", look);
  }, []);
  const { value, problem } = useLoaded(() => controlled<Launchpad>(routeOn(host, "agents")), [returns.value]);
  if (value) return <Form host={host} launchpad={value} close={close} />;
  return problem ? <Problem text={problem} /> : <p class="nothing">{words().loading}</p>;
}

function Form({ launchpad, host, close }: Target & { launchpad: Launchpad }) {
  const t = steeringWords();
  const type = launchpad.in_tmux.length ? lastWay.value : "start";
  const agents = type === "run" ? launchpad.in_tmux : launchpad.agents;
  const named = ({ name }: Startable) => name === lastAgent.value;
  const agent = agents.find(named) ?? agents.find(({ command }) => command) ?? agents[0];
  const workspace = launchpad.workspaces.find(({ ref }) => ref === lastWorkspace.value) ?? launchpad.workspaces[0];
  const below = useSignal("");
  const { preset, model } = useMemo(
    () => ({ preset: signal(agent?.preset ?? null), model: signal("") }),
    [agent?.name, type],
  );
  const nameless = useSignal<Receipt | null>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    // The arrow keys may still be passing through the machines.
    if (!document.activeElement?.matches(".launch-field select")) field.current?.focus({ preventScroll: true });
  }, []);
  const ready = agent?.command && workspace;
  const busy = draft.busy.value;

  const start = () =>
    ready &&
    draft.run(async () => {
      const { text, images, sent } = draft.take();
      if (type === "start" && draft.empty) draft.problem.value = t.needsMessage;
      if (type === "run" && images.length) draft.problem.value = obstacleWords("no_images");
      if (draft.problem.value) return;
      const folder = [workspace.ref, below.value.trim().replace(/^[/\\]+/, "")].filter(Boolean).join("/");
      const launch = {
        agent: agent.name,
        host,
        workspace: folder,
        text,
        preset: preset.value,
        model: model.value.trim() || null,
      };
      const receipt = await attempt(type === "run" ? { type, ...launch } : { type, ...launch, images });
      if (!receipt) return;
      const arrived = receipt.outcome !== "held" && receipt.outcome !== "unconfirmed";
      // With no session yet, this dialog is the only place for a text that may not have arrived.
      if (receipt.session || arrived) sent();
      if (!receipt.session) {
        nameless.value = receipt;
        return;
      }
      outboxOf(receipt.session).note(receipt, text);
      // Someone who has closed the dialog meanwhile is left where they are.
      if (!field.current) return;
      close();
      navigate(sessionPath(receipt.session));
      addressed.value = receipt.session;
    });

  if (nameless.value) return <Started host={host} receipt={nameless.value} />;
  return (
    <>
      <Field name={t.runs}>
        {launchpad.in_tmux.length > 0 && (
          <Choice
            label={t.runs}
            options={WAYS}
            chosen={bound(type, (way) => (lastWay.value = way))}
            draw={(way) => t.way[way]}
          />
        )}
        <p class="aside">
          {launchpad.in_tmux.length ? t.wayHelp[type] : `${t.way.start}${words().colon}${t.wayHelp.start} ${t.noTmux}`}
        </p>
      </Field>
      {agent && <AgentField host={host} agents={agents} agent={agent} choose={(name) => (lastAgent.value = name)} />}
      <WorkspaceField
        host={host}
        allowed={launchpad.workspaces}
        workspace={workspace}
        choose={(ref) => (lastWorkspace.value = ref)}
        below={below}
      />
      {ready && <PresetField agent={agent} preset={preset} />}
      {ready && type === "start" && <ModelField key={agent.name} host={host} agent={agent} model={model} />}
      {ready && type === "run" && <ModelNameField model={model} />}
      <div class="first-message">
        <Problem text={draft.problem.value} />
        <MessageBox
          draft={draft}
          field={field}
          label={t.firstMessage}
          placeholder={t.firstHint}
          takesImages={type === "start"}
          onSubmit={start}
        >
          <AttachButton draft={draft} takesImages={type === "start"} />
          <span class="aside hint">{t.keys}</span>
          <button type="button" class="button primary push" aria-disabled={!ready || busy} onClick={start}>
            {busy && <Spinner />}
            {busy ? t.starting : t.start}
          </button>
        </MessageBox>
      </div>
    </>
  );
}

/** An agent in tmux that has not yet said which session it is. */
function Started({ host, receipt: { outcome, obstacle, attach } }: { host: string | null; receipt: Receipt }) {
  const t = steeringWords();
  return (
    <>
      <div role="status" class="receipts">
        <Note tone="good" icon="check" text={t.started} />
        {obstacle && <Note tone="warn" icon="pause" text={obstacleWords(obstacle)} />}
        {outcome === "unconfirmed" && <Note tone="warn" icon="question" text={t.unconfirmed} />}
      </div>
      {attach && <p class="aside">{t.toAttach}</p>}
      {attach && <ToType command={attach} host={host} />}
    </>
  );
}
