import { token } from "../api/client.ts";
import { catalog } from "../state/catalog.ts";
import { linkTo } from "../state/route.ts";
import { language, theme } from "../state/settings.ts";
import { link } from "../stream/link.ts";
import { Icon, Logo } from "../ui/Icon.tsx";
import { Popover } from "../ui/Popover.tsx";
import { words } from "../words/index.ts";

const LINK_LOOKS = {
  connecting: { icon: "ring", tone: "plain" },
  live: { icon: "dot", tone: "good" },
  polling: { icon: "half", tone: "info" },
  stale: { icon: "cross", tone: "warn" },
} as const;

function switchLanguage() {
  language.value = language.value === "en" ? "zh" : "en";
}

function switchTheme() {
  theme.value = theme.value === "matrix" ? "paper" : "matrix";
}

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
      <span class="push" />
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
          {t.link[link.value]}
        </output>
      )}
      <button type="button" class="button" title={t.switchLanguage} onClick={switchLanguage}>
        {t.otherLanguage}
      </button>
      <button type="button" class="button" title={t.switchTheme} aria-label={t.switchTheme} onClick={switchTheme}>
        <Icon name="theme" />
      </button>
    </header>
  );
}
