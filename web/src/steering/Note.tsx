import type { ComponentChildren } from "preact";
import type { Tone } from "../ui/badges.tsx";
import { Icon, type IconName } from "../ui/Icon.tsx";
import "./steering.css";

interface Props {
  tone: Tone;
  icon: IconName;
  text: ComponentChildren;
  /** The buttons that deal with it. */
  children?: ComponentChildren;
}

export function Note({ tone, icon, text, children }: Props) {
  return (
    <div class="steering-note" data-tone={tone}>
      <div class="says">
        <Icon name={icon} />
        {text}
      </div>
      {children && <div class="row push">{children}</div>}
    </div>
  );
}

export function Problem({ text }: { text: string | null | undefined }) {
  return <div role="alert">{text && <Note tone="danger" icon="alert" text={text} />}</div>;
}
