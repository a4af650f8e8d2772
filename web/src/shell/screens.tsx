import type { ComponentChildren } from "preact";
import { FROM_OUTSIDE, revoked, signIn, signInProblem } from "../api/signIn.ts";
import { catalog } from "../state/catalog.ts";
import { unlocked } from "../steering/act.ts";
import { Locked } from "../steering/Locked.tsx";
import { Icon, Logo } from "../ui/Icon.tsx";
import { OneLineForm } from "../ui/OneLineForm.tsx";
import { words } from "../words/index.ts";
import { shellWords } from "../words/shell.ts";
import { COMMANDS } from "./commands.tsx";

/** A whole pane with one thing to say. */
export function Screen({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <main class="screen" tabIndex={-1}>
      <div>
        <Logo />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

export function SignIn() {
  const t = words();
  const [help, command, paste] = FROM_OUTSIDE
    ? [t.pairHelp, "tailtower pair", t.pairPaste]
    : [t.signInHelp, "tailtower open", t.signInPaste];
  return (
    <Screen title={t.signIn}>
      {revoked.value && (
        <p class="callout toned" data-tone="warn" role="alert">
          {t.revoked}
        </p>
      )}
      <p>{help}</p>
      <code class="to-type">{command}</code>
      <p>{paste}</p>
      <OneLineForm secret label={paste} action={t.signIn} onSubmit={signIn} />
      <p class="toned" data-tone="danger" role="alert">
        {signInProblem.value && t.signInProblem[signInProblem.value]}
      </p>
    </Screen>
  );
}

export function NoSessions() {
  const t = words();
  return (
    <Screen title={t.noSessions}>
      {unlocked.value ? (
        <button type="button" class="button primary" onClick={COMMANDS.newSession.run}>
          <Icon name="plus" />
          {shellWords().command.newSession}
        </button>
      ) : (
        <Locked label={shellWords().command.newSession} />
      )}
      <p>{t.noSessionsHelp}</p>
      <ul class="places">
        {catalog.info.value?.places.map((place) => (
          <li key={place.source + place.path}>
            <span class="row">
              {place.source_label}
              <span class="chip push" data-tone={place.exists ? "good" : "plain"}>
                {place.exists ? t.placeExists : t.placeMissing}
              </span>
            </span>
            <code>{place.path}</code>
          </li>
        ))}
      </ul>
      <p>{t.tryDemo}</p>
      <code class="to-type">tailtower demo</code>
    </Screen>
  );
}

export function Withheld({ reason }: { reason: string }) {
  return (
    <Screen title={words().withheld}>
      <pre class="callout" data-tone="danger">
        {reason}
      </pre>
    </Screen>
  );
}
