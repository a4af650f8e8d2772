import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { words } from "../words/index.ts";

/** A component whose code is fetched when it is first drawn. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props> | null>(null);
  const failed = signal(false);
  let asked = false;
  return (props) => {
    if (!asked)
      load().then(
        (component) => (loaded.value = component),
        () => (failed.value = true),
      );
    asked = true;
    const Loaded = loaded.value;
    return Loaded ? <Loaded {...props} /> : failed.value && <NotLoaded />;
  };
}

/** A browser never asks twice for a module, and an installed app has no reload button of its own. */
function NotLoaded() {
  return (
    <p class="nothing not-loaded">
      {words().notLoaded}
      <button type="button" class="button primary" onClick={() => location.reload()}>
        {words().reload}
      </button>
    </p>
  );
}
