import { computed, useComputed } from "@preact/signals";
import { useRef } from "preact/hooks";
import { token, withheld } from "../api/client.ts";
import { signingIn } from "../api/signIn.ts";
import { roomForPanes } from "../layout/arrangement.ts";
import { Picker } from "../picker/Picker.tsx";
import { SessionPage } from "../session/SessionPage.tsx";
import { catalog } from "../state/catalog.ts";
import { routedSession, routedView } from "../state/route.ts";
import { lastHeard, link } from "../stream/link.ts";
import { Icon } from "../ui/Icon.tsx";
import { lazy } from "../ui/lazy.tsx";
import { words } from "../words/index.ts";
import { Dialogs } from "./Dialogs.tsx";
import { NoSessions, SignIn, Withheld } from "./screens.tsx";
import { TopBar } from "./TopBar.tsx";
import "./shell.css";

const Wall = lazy(async () => (await import("../wall/Wall.tsx")).Wall);

const noSessions = computed(() => catalog.loaded.value && !catalog.total.value && !catalog.indexing.value);

export function App() {
  if (signingIn.value) return null;
  return (
    <div class={token.value && link.value === "stale" ? "app stale" : "app"}>
      <TopBar />
      {!token.value ? <SignIn /> : withheld.value ? <Withheld reason={withheld.value} /> : <View />}
      <Dialogs />
    </div>
  );
}

function View() {
  if (routedView.value !== "wall") return <Workbench />;
  return (
    <>
      <Notices />
      <div class="workbench">
        <Wall />
      </div>
    </>
  );
}

function Workbench() {
  // With no session named, the one that is first on arrival stays open for as long as it is listed.
  const lastFeatured = useRef<string | null>(null);
  const featured = useComputed(() => {
    const kept = lastFeatured.current;
    lastFeatured.current = kept && catalog.byId.value.has(kept) ? kept : (catalog.sessions.value[0]?.id ?? null);
    return lastFeatured.current;
  });
  const open = routedSession.value ?? (roomForPanes.value ? featured.value : null);
  return (
    <>
      <Notices />
      <div class={roomForPanes.value ? "workbench" : "workbench narrow"}>
        {open && roomForPanes.value && (
          <button type="button" class="button primary skip" onClick={() => document.querySelector("main")?.focus()}>
            {words().skipToSession}
          </button>
        )}
        {(roomForPanes.value || !(open || noSessions.value)) && <Picker open={open} />}
        {open ? <SessionPage key={open} sessionRef={open} /> : noSessions.value && <NoSessions />}
      </div>
    </>
  );
}

function Notices() {
  const t = words();
  const problem = catalog.info.value?.config_problem;
  const notices = [
    link.value === "stale" && t.stale(new Date(lastHeard).toTimeString().slice(0, 8)),
    problem && `${t.configProblem} ${problem}`,
  ];
  return (
    <div role="alert">
      {notices.filter(Boolean).map((text, index) => (
        <p class="notice row toned" data-tone="warn" key={index}>
          <Icon name="alert" />
          {text}
        </p>
      ))}
    </div>
  );
}
