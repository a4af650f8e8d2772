import { agentColour } from "../ui/agentColour.ts";
import "./dot.css";

/** An agent's colour, with the number that tells it apart without colour. */
export function Dot({ id, number, hollow = false }: { id: string; number: number; hollow?: boolean }) {
  return (
    <span class={hollow ? "agent-number hollow" : "agent-number"} style={{ "--agent": agentColour(id) }}>
      {number}
    </span>
  );
}
