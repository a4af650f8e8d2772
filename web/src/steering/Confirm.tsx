import { Dialog } from "../ui/Dialog.tsx";
import { steeringWords } from "../words/steering.ts";
import { doubt } from "./attempt.ts";
import { Note } from "./Note.tsx";
import "./dialogs.css";

/** The focus starts on the way out, so a key that is still down agrees to nothing. */
export function Confirm() {
  const t = steeringWords();
  if (!doubt.value) return null;
  const { risk, particulars, settle } = doubt.value;
  const { title, text, yes } = t.confirm[risk];
  // The second half of a double-click belongs to the question before this one.
  const agree = (event: MouseEvent) => event.detail < 2 && settle(true);
  return (
    <Dialog key={risk} class="steering-dialog confirm" title={title} onClose={() => settle(false)}>
      <div class="dialog-body">
        <p>{text}</p>
        {particulars && <Note tone="warn" icon="alert" text={particulars} />}
        <div class="row">
          <button type="button" class="button outlined push" onClick={() => settle(false)}>
            {t.cancel}
          </button>
          <button type="button" class="button primary risky" onClick={agree}>
            {yes}
          </button>
        </div>
      </div>
    </Dialog>
  );
}
