import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { asQuery, controlled } from "../api/client.ts";
import type { Models, Startable, Workspace } from "../api/types.ts";
import { members, refusalOf } from "../fleet/members.ts";
import { catalog } from "../state/catalog.ts";
import { Choice } from "../ui/Choice.tsx";
import { Icon } from "../ui/Icon.tsx";
import { fleetWords } from "../words/fleet.ts";
import { words } from "../words/index.ts";
import { steeringWords } from "../words/steering.ts";
import { whyUnloaded } from "./act.ts";
import { ToType } from "./ToType.tsx";

/** Asking for models can start the agent, so one that the arrow keys only pass is not asked. */
const SETTLE_MS = 300;
const MODELS_LIMIT_MS = 120_000;
const ALLOW_WORKSPACE = `tailtower config set control.workspaces '["~/work"]'`;
/** How another machine's server was started is not known here, and this restarts any. */
const RESTART = "tailtower init";

export function Field({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <div class="launch-field">
      <span class="label">{name}</span>
      <div>{children}</div>
    </div>
  );
}

function TextInput({ label, placeholder, text }: { label: string; placeholder: string; text: Signal<string> }) {
  return (
    <input
      type="text"
      class="field mono"
      aria-label={label}
      placeholder={placeholder}
      autocapitalize="off"
      spellcheck={false}
      value={text.value}
      onInput={(event) => {
        text.value = event.currentTarget.value;
      }}
    />
  );
}

/** What a `Choice` needs, where the value shown is not simply the one stored. */
export const bound = <T,>(shown: T | null, choose: (value: T) => void) => ({
  get value(): T | null {
    return shown;
  },
  set value(next: T | null) {
    if (next !== null) choose(next);
  },
});

/** A route of the launchpad, for this machine or another. */
export const routeOn = (host: string | null, path: string) => (host ? `${path}?${asQuery({ host })}` : path);

/** A machine that would refuse is listed too, with the reason. */
export function MachineField({ host, choose }: { host: string | null; choose: (host: string | null) => void }) {
  const f = fleetWords();
  if (members.value.length < 2) return null;
  return (
    <Field name={f.machine}>
      <select
        class="field"
        aria-label={f.machine}
        value={host ?? ""}
        onChange={(event) => choose(event.currentTarget.value || null)}
      >
        {members.value.map(({ name, local, reachable }) => {
          const refuses = !local && refusalOf({ host: name }) !== null;
          const why = reachable ? f.steerable.no : words().state.unreachable;
          return (
            <option key={name} value={local ? "" : name} disabled={refuses}>
              {local ? f.thisOne(name) : f.aside(name, refuses ? why : null)}
            </option>
          );
        })}
      </select>
    </Field>
  );
}

export function AgentField(props: {
  host: string | null;
  agents: Startable[];
  agent: Startable;
  choose: (name: string) => void;
}) {
  const t = steeringWords();
  const { host, agents, agent, choose } = props;
  const draw = (name: string) => {
    const one = agents.find((each) => each.name === name);
    return (
      <>
        <span class="ellipsis">{one?.label}</span>{" "}
        <span class="row toned" data-tone={one?.command ? "good" : "plain"}>
          <Icon name={one?.command ? "check" : "download"} />
          {one?.command ? t.ready : t.missing}
        </span>
      </>
    );
  };
  return (
    <Field name={t.agent}>
      <Choice
        class="agent-tiles"
        label={t.agent}
        options={agents.map(({ name }) => name)}
        chosen={bound(agent.name, choose)}
        draw={draw}
      />
      {agent.command ? (
        <p class="aside will-run">
          {t.willRun} <code>{agent.command}</code>
        </p>
      ) : (
        <p class="aside">{agent.install ? t.toInstall : t.notFound}</p>
      )}
      {!agent.command && agent.install && <ToType command={agent.install} host={host} />}
    </Field>
  );
}

interface WorkspaceProps {
  host: string | null;
  allowed: Workspace[];
  workspace: Workspace | undefined;
  choose: (ref: string) => void;
  below: Signal<string>;
}

export function WorkspaceField({ host, allowed, workspace, choose, below }: WorkspaceProps) {
  const t = steeringWords();
  return (
    <Field name={t.workspace}>
      {workspace ? (
        <div class="row folders">
          <select
            class="field mono"
            aria-label={t.workspace}
            value={workspace.ref}
            onChange={(event) => choose(event.currentTarget.value)}
          >
            {allowed.map(({ ref, path }) => (
              <option key={ref} value={ref}>
                {path}
              </option>
            ))}
          </select>
          <span aria-hidden="true">/</span>
          <TextInput label={t.below} placeholder={t.belowHint} text={below} />
        </div>
      ) : (
        <>
          <p>{t.noWorkspace}</p>
          <ToType command={ALLOW_WORKSPACE} />
          <ToType command={(!host && catalog.info.value?.restart) || RESTART} host={host} />
        </>
      )}
    </Field>
  );
}

export function PresetField({ agent, preset }: { agent: Startable; preset: Signal<string | null> }) {
  const t = steeringWords();
  const find = (id: string | null) => agent.presets.find((one) => one.id === id);
  const tier = find(preset.value)?.tier;
  if (!agent.presets.length) return null;
  return (
    <Field name={t.preset}>
      <Choice
        label={t.preset}
        options={agent.presets.map(({ id }) => id)}
        chosen={preset}
        draw={(id) => (
          <>
            {find(id)?.tier === "bypass" && <Icon name="alert" />}
            {find(id)?.label}
          </>
        )}
      />
      {tier && (
        <p class="aside toned" data-tone={tier === "bypass" ? "danger" : "plain"}>
          {words().tierHelp[tier]}
        </p>
      )}
    </Field>
  );
}

/** A terminal program has no list to ask for, and need not know a model by the id that it has over ACP. */
export function ModelNameField({ model }: { model: Signal<string> }) {
  const t = steeringWords();
  return (
    <Field name={t.model}>
      <TextInput label={t.model} placeholder={t.defaultModel} text={model} />
    </Field>
  );
}

/** The list comes from the agent itself. Without it, a session can still start on the default. */
export function ModelField({ host, agent, model }: { host: string | null; agent: Startable; model: Signal<string> }) {
  const t = steeringWords();
  const [{ offered, problem }, setAnswer] = useState<{ offered?: Models; problem?: string }>({});
  useEffect(() => {
    const ask = () =>
      controlled<Models>(
        routeOn(host, `agents/${encodeURIComponent(agent.name)}/models`),
        undefined,
        MODELS_LIMIT_MS,
      ).then(
        (offered) => setAnswer({ offered }),
        (error) => setAnswer({ problem: whyUnloaded(error) }),
      );
    const timer = setTimeout(ask, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [agent.name]);
  const usual = agent.model ?? offered?.default;
  const usualLabel = offered?.models.find(({ id }) => id === usual)?.label ?? usual;
  return (
    <Field name={t.model}>
      <select
        class="field"
        aria-label={t.model}
        value={model.value}
        onChange={(event) => {
          model.value = event.currentTarget.value;
        }}
      >
        <option value="">{usualLabel ? t.usual(usualLabel) : t.defaultModel}</option>
        {offered?.models
          .filter(({ id }) => id !== usual)
          .map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        {!offered && !problem && <option disabled>{t.askingModels}</option>}
      </select>
      {problem && <p class="aside">{`${t.noModels} ${problem}`}</p>}
    </Field>
  );
}
