import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { messageOf } from "../api/client.ts";

/** A component whose code is fetched when it is first drawn. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props> | null>(null);
  const problem = signal<string | null>(null);
  let asked = false;
  return (props) => {
    if (!asked)
      load().then(
        (component) => (loaded.value = component),
        (error) => (problem.value = messageOf(error)),
      );
    asked = true;
    const Loaded = loaded.value;
    return Loaded ? <Loaded {...props} /> : problem.value && <p class="nothing">{problem.value}</p>;
  };
}
