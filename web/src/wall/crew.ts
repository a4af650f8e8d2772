import { computed, effect, signal, untracked } from "@preact/signals";
import type { Session } from "../api/types.ts";
import { machineSessions } from "../fleet/machine.ts";
import { inPlay } from "./active.ts";
import { Agent } from "./agent.ts";
import { steady } from "./steady.ts";

const MOST_AGENTS = 64;

/** The agents on the wall. Each keeps its number, and so its place, for as long as it is there. */
export class Crew {
  readonly agents = signal<readonly Agent[]>([]);
  private readonly active = computed(() => machineSessions.value.filter(inPlay));
  readonly leftOut = computed(() => Math.max(0, this.active.value.length - MOST_AGENTS));
  private readonly stops = new Map<Agent, () => void>();

  start(): () => void {
    const wanted = () => this.active.value.slice(0, MOST_AGENTS);
    const ids = steady(() =>
      wanted()
        .map(({ id }) => id)
        .sort(),
    );
    const stop = effect(() => {
      ids.value;
      untracked(() => this.seat(wanted()));
    });
    return () => {
      stop();
      this.seat([]);
    };
  }

  private seat(sessions: Session[]): void {
    for (const [agent, stop] of this.stops) {
      if (sessions.some(({ id }) => id === agent.id)) continue;
      stop();
      this.stops.delete(agent);
    }
    const agents = [...this.stops.keys()];
    for (const session of sessions) {
      if (agents.some(({ id }) => id === session.id)) continue;
      let free = 1;
      while (agents.some(({ number }) => number === free)) free += 1;
      const agent = new Agent(session, free);
      this.stops.set(agent, agent.start());
      agents.push(agent);
    }
    this.agents.value = agents.sort((a, b) => a.number - b.number);
  }
}
