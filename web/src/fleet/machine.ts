/** The one machine filter. It is the tab's own, so that two windows can watch two machines. */
import { computed, signal } from "@preact/signals";
import { catalog } from "../state/catalog.ts";
import { amended, navigate, routedQuery, routedView } from "../state/route.ts";
import { type Hosted, hostName, members } from "./members.ts";

const KEY = "tailtower.machine";
const chosen = signal(sessionStorage.getItem(KEY) ?? "");

function keep(name: string): void {
  chosen.value = name;
  if (name) sessionStorage.setItem(KEY, name);
  else sessionStorage.removeItem(KEY);
}

routedQuery.subscribe((query) => query.has("host") && keep(query.get("host")?.toLowerCase() ?? ""));

/** Empty for all. A name that is no member's hides nothing. */
export const machine = computed(() => (members.value.some(({ name }) => name === chosen.value) ? chosen.value : ""));

export function chooseMachine(name: string): void {
  keep(name);
  // Search and usage keep their whole question in the address. A scan must be asked for anew.
  const inAddress = routedView.peek() === "search" || routedView.peek() === "usage" || routedQuery.peek().has("host");
  if (inAddress) navigate(amended({ host: name, scan: null }), "replaceState");
}

export const onMachine = (one: Hosted) => !machine.value || hostName(one) === machine.value;
export const machineSessions = computed(() => catalog.sessions.value.filter(onMachine));
export const waitsElsewhere = computed(
  () => catalog.sessions.value.filter((session) => session.state === "needs_you" && !onMachine(session)).length,
);

/** The machines that the filter asks for and that do not answer. Cut off, this one cannot know who else there is. */
export const absent = computed(() =>
  members.value.filter(
    ({ name, local, reachable }) => !reachable && (!machine.value || (!local && name === machine.value)),
  ),
);
