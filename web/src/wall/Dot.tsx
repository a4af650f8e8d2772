import { agentColour } from "../ui/agentColour.ts";
import "./dot.css";

/** An agent's colour, with the sign that tells it apart without colour. */
export function Dot({ id, sign, hollow = false }: { id: string; sign: number | string; hollow?: boolean }) {
  return (
    <span class={hollow ? "agent-number hollow" : "agent-number"} style={{ "--agent": agentColour(id) }}>
      {sign}
    </span>
  );
}
