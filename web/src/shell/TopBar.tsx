import { computed } from "@preact/signals";
import { token } from "../api/client.ts";
import { Rain } from "../effects/Rain.tsx";
import { Indicator } from "../fleet/Indicator.tsx";
import { catalog } from "../state/catalog.ts";
import { shownView } from "../state/landing.ts";
import { linkTo, type ViewName } from "../state/route.ts";
import { unlocked } from "../steering/act.ts";
import { link } from "../stream/link.ts";
import { Icon, type IconName, Logo } from "../ui/Icon.tsx";
import { Popover } from "../ui/Popover.tsx";
import { words } from "../words/index.ts";
import { shellWords } from "../words/shell.ts";
import { COMMANDS, CommandButton, type CommandName, hint, keysOf } from "./commands.tsx";
import "./top-bar.css";

const LINK_LOOKS = {
  connecting: { icon: "ring", tone: "plain" },
  live: { icon: "dot", tone: "good" },
  polling: { icon: "half", tone: "info" },
  stale: { icon: "cross", tone: "warn" },
} as const;

const working = computed(() => catalog.sessions.value.filter(({ state }) => state === "working").length);

export function TopBar() {
  const t = words();
  const info = catalog.info.value;
  const { icon, tone } = LINK_LOOKS[link.value];
  return (
    <header class="top-bar row">
      <a class="brand row" {...linkTo("/")} title={info ? `tailtower ${info.version}` : undefined}>
        <Logo />
        <span>tailtower</span>
      </a>
      {info?.demo && (
        <span class="chip" data-tone="info" title={t.demoHelp}>
          {t.demo}
        </span>
      )}
      {token.value && (
        <>
          <CommandButton name="jump" icon="search" class="to-jump">
            <span class="wide" aria-hidden="true">
              {shellWords().jumpTo}
            </span>
            <kbd class="wide push">{keysOf("jump")}</kbd>
          </CommandButton>
          <ViewLink view="board" command="agents" icon="agents" />
          <ViewLink view="wall" command="working" icon="pulse" count={working.value} />
          <ViewLink view="inbox" command="inbox" icon="inbox" count={catalog.waiting.value} />
          <ViewLink view="messenger" command="messenger" icon="chat" />
          <ViewLink view="usage" command="usage" icon="chart" />
          {unlocked.value && (
            <CommandButton name="newSession" icon="plus" class="to-new">
              <span class="roomy" aria-hidden="true">
                {shellWords().command.newSession}
              </span>
            </CommandButton>
          )}
        </>
      )}
      <Rain />
      {token.value && <Indicator />}
      {token.value && info && (
        <Popover class="privacy to-left" details={t.privacyHelp[info.privacy]}>
          <span class="row aside toned" data-tone={info.privacy === "off" ? "danger" : "plain"}>
            <Icon name={info.privacy === "off" ? "alert" : "shield"} />
            <span class="roomy">{t.privacy[info.privacy]}</span>
          </span>
        </Popover>
      )}
      {token.value && (
        <output class="link row aside toned" data-tone={tone} title={link.value === "polling" ? t.pollingHelp : ""}>
          <Icon name={icon} />
          <span class="wide">{t.link[link.value]}</span>
        </output>
      )}
      <button type="button" class="button language" title={hint("language")} onClick={COMMANDS.language.run}>
        {t.otherLanguage}
      </button>
      <CommandButton name="keys" icon="question" class="to-keys" />
      <CommandButton name="settings" icon="settings" />
    </header>
  );
}

interface ViewLinkProps {
  view: Exclude<ViewName, "search">;
  command: CommandName;
  icon: IconName;
  count?: number;
}

function ViewLink({ view, command, icon, count = 0 }: ViewLinkProps) {
  return (
    <a
      class={`button to-${command}`}
      title={hint(command)}
      aria-current={shownView.value === view ? "page" : undefined}
      {...linkTo(`/${view}`)}
    >
      <Icon name={icon} />
      <span class="roomy">{shellWords().views[view]}</span>
      {count > 0 && (
        <span class="badge" data-tone={view === "inbox" ? "warn" : "plain"}>
          {count}
        </span>
      )}
    </a>
  );
}
