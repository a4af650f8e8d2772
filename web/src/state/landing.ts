import { computed, effect, signal } from "@preact/signals";
import { catalog, isActive } from "./catalog.ts";
import { routedSession, routedView } from "./route.ts";

const atRoot = computed(() => !routedView.value && !routedSession.value);
/** Where `/` led: the one active session, or else the board. It is chosen on arrival, and then stays. */
const landing = signal<{ session: string | null; sure: boolean } | null>(null);

effect(() => {
  if (!atRoot.value) {
    landing.value = null;
    return;
  }
  const kept = landing.peek();
  const byId = catalog.byId.value;
  if (!catalog.loaded.value || !byId.size) return;
  if (kept && (!kept.session || (kept.sure && byId.has(kept.session)))) return;
  const active = [...byId.values()].filter(isActive);
  const session = active.length === 1 ? (active[0]?.id ?? null) : null;
  // Until the logs are read, a second active session may yet turn up.
  landing.value = { session, sure: !catalog.indexing.value };
});

export const shownSession = computed(() => routedSession.value ?? landing.value?.session ?? null);
export const shownView = computed(() => routedView.value ?? (landing.value && !shownSession.value ? "board" : null));
