import type { ChatStatus } from "../api/types.ts";
import { SkeletonLines } from "../layout/Skeleton.tsx";
import { catalog } from "../state/catalog.ts";
import { linkTo, routedPath } from "../state/route.ts";
import { lock } from "../steering/act.ts";
import { HowToUnlock } from "../steering/Locked.tsx";
import { Icon } from "../ui/Icon.tsx";
import { messengerWords } from "../words/messenger.ts";
import { shellWords } from "../words/shell.ts";
import { Conversation } from "./Conversation.tsx";
import { LinkState } from "./LinkState.tsx";
import { Setup } from "./Setup.tsx";
import { isSetUp, status, useKept } from "./state.ts";
import "./messenger.css";

const [TALK, SETTINGS] = ["/messenger", "/messenger/settings"];

export function Messenger() {
  const m = messengerWords();
  const chat = useKept(status);
  const here = routedPath.value;
  const tab = (path: string, label: string) => (
    <a class="button" aria-current={here === path ? "page" : undefined} {...linkTo(path)}>
      {label}
    </a>
  );
  return (
    <main class="messenger" tabIndex={-1}>
      <header class="row">
        <h1>{shellWords().views.messenger}</h1>
        <nav class="row" aria-label={shellWords().views.messenger}>
          {tab(TALK, m.conversation)}
          {tab(SETTINGS, m.settings)}
        </nav>
        {chat && chat.links.length > 0 && (
          <ul class="row push" aria-label={m.links}>
            {chat.links.map((link) => (
              <li key={link.platform} title={link.problem ?? undefined}>
                <LinkState link={link} named />
              </li>
            ))}
          </ul>
        )}
      </header>
      {chat ? <Body chat={chat} settings={here === SETTINGS} /> : <SkeletonLines />}
    </main>
  );
}

function Body({ chat, settings }: { chat: ChatStatus; settings: boolean }) {
  const m = messengerWords();
  const demo = catalog.info.value?.demo;
  const open = !demo && !lock.value;
  if (open && settings) return <Setup chat={chat} />;
  if (open && isSetUp(chat)) return <Conversation hasModel={chat.messenger} />;
  return (
    <div class="messenger-scroll">
      <div class="messenger-start">
        <Icon name={isSetUp(chat) ? "lock" : "chat"} />
        <h2>{isSetUp(chat) ? m.lockedTitle : m.startTitle}</h2>
        {isSetUp(chat) ? <p>{m.lockedWhy}</p> : <Ways />}
        {!demo && !open && !isSetUp(chat) && <p>{m.setUpLocked}</p>}
        {demo ? (
          <p>{m.inDemo}</p>
        ) : open ? (
          <a class="button primary" {...linkTo(SETTINGS)}>
            {m.setUp}
          </a>
        ) : (
          <HowToUnlock />
        )}
      </div>
    </div>
  );
}

function Ways() {
  return (
    <dl>
      {messengerWords().ways.map(([way, gives]) => (
        <div key={way}>
          <dt>{way}</dt>
          <dd>{gives}</dd>
        </div>
      ))}
    </dl>
  );
}
