import { computed, effect, signal } from "@preact/signals";
import { catalog, isActive } from "./catalog.ts";
import { routedSession, routedView } from "./route.ts";

const atRoot = computed(() => !routedView.value && !routedSession.value);
/** Where `/` led: the one active session, or else the board. It is chosen on arrival, and then stays. */
const landing = signal<{ session: string | null } | null>(null);

effect(() => {
  if (!atRoot.value) {
    landing.value = null;
    return;
  }
  const kept = landing.peek();
  const byId = catalog.byId.value;
  // Until the logs are read, a second active session may yet turn up.
  if (kept && (!kept.session || (byId.has(kept.session) && !catalog.indexing.value))) return;
  const active = [...byId.values()].filter(isActive);
  const session = active.length === 1 ? (active[0]?.id ?? null) : null;
  if (byId.size && session !== kept?.session) landing.value = { session };
});

export const shownSession = computed(() => routedSession.value ?? landing.value?.session ?? null);
export const shownView = computed(() => routedView.value ?? (landing.value && !shownSession.value ? "board" : null));
