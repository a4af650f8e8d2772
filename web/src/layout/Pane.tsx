import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import "./pane.css";

export type PaneName = "tree" | "editor" | "console" | "chat";

/** What a layout adds to the end of a pane's bar. */
export const PaneControls = createContext<(name: PaneName) => ComponentChildren>(() => null);

interface Props {
  name: PaneName;
  title: ComponentChildren;
  children?: ComponentChildren;
}

/** The bar at the top of a pane. Its children are the pane's tools, in a row that fills the bar. */
export function PaneBar({ name, title, children }: Props) {
  return (
    <div class="pane-bar row">
      <h2 class="label">{title}</h2>
      <div class="pane-tools row">{children}</div>
      {useContext(PaneControls)(name)}
    </div>
  );
}
