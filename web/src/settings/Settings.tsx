import type { ComponentChildren } from "preact";
import { chatDock, DOCKS, resetLayout, ZOOMS, zoom } from "../layout/arrangement.ts";
import { COMMANDS, CommandButton, canRun } from "../shell/commands.tsx";
import * as settings from "../state/settings.ts";
import { Choice } from "../ui/Choice.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Switch } from "../ui/Switch.tsx";
import { shellWords } from "../words/shell.ts";
import "./settings.css";

const LANGUAGES = { en: "English", zh: "中文" };
const { followMode, consoleOnStage, showSystem, showHidden } = settings;
const { showTail, boot, rain, glitch, cursor, heat, sparkline } = settings;
const SWITCHES = {
  followMode,
  consoleOnStage,
  showSystem,
  showHidden,
  showTail,
  boot,
  rain,
  glitch,
  cursor,
  heat,
  sparkline,
};
const VIEW_SWITCHES = ["followMode", "consoleOnStage", "showSystem", "showHidden"] as const;
const EFFECT_SWITCHES = ["showTail", "boot", "rain", "glitch", "cursor", "heat", "sparkline"] as const;

export function Settings({ close }: { close: () => void }) {
  const t = shellWords();
  const { strength } = settings;
  return (
    <Dialog class="settings" title={t.command.settings} onClose={close}>
      <div class="dialog-body">
        <h3 class="label">{t.theme}</h3>
        <Choice class="swatches" label={t.theme} options={settings.THEMES} chosen={settings.theme} draw={drawTheme} />

        <h3 class="label">{t.view}</h3>
        <Pick
          label={t.language}
          options={["en", "zh"] as const}
          chosen={settings.language}
          draw={(one) => LANGUAGES[one]}
        />
        <Pick label={t.zoom} options={ZOOMS} chosen={zoom} draw={(percent) => `${percent}%`} />
        <Pick label={t.chatPlace} options={DOCKS} chosen={chatDock} draw={(dock) => t.dock[dock]} />
        <Pick
          label={t.replaySpeed}
          options={settings.REPLAY_SPEEDS}
          chosen={settings.replaySpeed}
          draw={(n) => `${n}×`}
        />
        <Switches names={VIEW_SWITCHES} />

        <h3 class="label">{t.effects}</h3>
        <label class="setting row">
          {t.strength}
          <input
            type="range"
            class="push"
            aria-label={t.strength}
            step={10}
            value={strength.value}
            onInput={(event) => {
              strength.value = event.currentTarget.valueAsNumber;
            }}
          />
          <span class="mono">{strength.value}%</span>
        </label>
        <Switches names={EFFECT_SWITCHES} />
        {!settings.motion.value && <p class="setting aside">{t.stilled}</p>}
      </div>
      <div class="settings-foot row">
        {canRun("devices") && (
          <button type="button" class="button" onClick={COMMANDS.devices.run}>
            <Icon name="phone" />
            {t.devices}
          </button>
        )}
        <CommandButton name="keys" icon="question" class="worded" />
        <button type="button" class="button push" onClick={resetLayout}>
          {t.command.reset}
        </button>
      </div>
    </Dialog>
  );
}

interface PickProps<T> {
  label: string;
  options: readonly T[];
  chosen: { value: T };
  draw: (option: T) => ComponentChildren;
}

function Pick<T>(props: PickProps<T>) {
  return (
    <div class="setting row">
      {props.label}
      <Choice {...props} class="segments push" />
    </div>
  );
}

function Switches({ names }: { names: readonly (keyof typeof SWITCHES)[] }) {
  return (
    <div class="switches">
      {names.map((name) => (
        <Switch key={name} on={SWITCHES[name]} label={shellWords().switches[name]} />
      ))}
    </div>
  );
}

/** A few lines of code, in the theme's own colours. */
function drawTheme(name: (typeof settings.THEMES)[number]) {
  return (
    <>
      <span class="swatch" data-theme={name}>
        <span />
        <span />
        <span />
      </span>
      {shellWords().themes[name]}
    </>
  );
}
