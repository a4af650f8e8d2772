import { computed } from "@preact/signals";
import { token, withheld } from "../api/client.ts";
import { signInProblem, signingIn } from "../api/signIn.ts";
import { roomForPanes } from "../layout/arrangement.ts";
import { Picker } from "../picker/Picker.tsx";
import { SessionPage } from "../session/SessionPage.tsx";
import { catalog } from "../state/catalog.ts";
import { shownSession, shownView } from "../state/landing.ts";
import { SteeringDialogs } from "../steering/entries.tsx";
import { lastHeard, link } from "../stream/link.ts";
import { Icon } from "../ui/Icon.tsx";
import { lazy } from "../ui/lazy.tsx";
import { words } from "../words/index.ts";
import { timeOfDay } from "../words/phrases.ts";
import { shellWords } from "../words/shell.ts";
import { Dialogs } from "./Dialogs.tsx";
import { NoSessions, SignIn, Withheld } from "./screens.tsx";
import { TopBar } from "./TopBar.tsx";
import "./shell.css";

const VIEWS = {
  board: lazy(async () => (await import("../board/Board.tsx")).BoardPage),
  inbox: lazy(async () => (await import("../inbox/Inbox.tsx")).Inbox),
  wall: lazy(async () => (await import("../wall/Wall.tsx")).Wall),
  messenger: lazy(async () => (await import("../messenger/Messenger.tsx")).Messenger),
  search: lazy(async () => (await import("../search/Search.tsx")).Search),
  usage: lazy(async () => (await import("../usage/Usage.tsx")).Usage),
};

const noSessions = computed(() => catalog.loaded.value && !catalog.total.value && !catalog.indexing.value);

export function App() {
  if (signingIn.value) return null;
  return (
    <div class={token.value && link.value === "stale" ? "app stale" : "app"}>
      <TopBar />
      {!token.value ? <SignIn /> : withheld.value ? <Withheld reason={withheld.value} /> : <View />}
      <Dialogs />
      {token.value && !withheld.value && <SteeringDialogs />}
    </div>
  );
}

function View() {
  const view = shownView.value;
  const open = shownSession.value;
  const Crowd = view && VIEWS[view];
  const nothingYet = noSessions.value && !open && (view ?? "board") === "board";
  return (
    <>
      <Notices />
      <div class={roomForPanes.value ? "workbench" : "workbench narrow"}>
        {nothingYet ? <NoSessions /> : Crowd ? <Crowd /> : open && <Workbench open={open} />}
      </div>
    </>
  );
}

function Workbench({ open }: { open: string }) {
  return (
    <>
      {roomForPanes.value && (
        <>
          <button type="button" class="button primary skip" onClick={() => document.querySelector("main")?.focus()}>
            {words().skipToSession}
          </button>
          <Picker open={open} />
        </>
      )}
      <SessionPage key={open} sessionRef={open} />
    </>
  );
}

function Notices() {
  const t = words();
  const problem = catalog.info.value?.config_problem;
  const unsaved = catalog.info.value?.storage_problem;
  const notices = [
    link.value === "stale" && t.stale(timeOfDay(lastHeard / 1000)),
    problem && `${t.configProblem} ${problem}`,
    unsaved && t.storageProblem(unsaved),
  ];
  return (
    <div role="alert">
      {notices.filter(Boolean).map((text, index) => (
        <p class="notice row toned" data-tone="warn" key={index}>
          <Icon name="alert" />
          {text}
        </p>
      ))}
      {signInProblem.value === "spent" && (
        <p class="notice row toned" data-tone="warn">
          <Icon name="alert" />
          {t.signInProblem.spent}
          <button type="button" class="button push" onClick={() => (signInProblem.value = null)}>
            {shellWords().close}
          </button>
        </p>
      )}
    </div>
  );
}
