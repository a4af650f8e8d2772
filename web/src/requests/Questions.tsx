import { useId } from "preact/hooks";
import type { Picked, Question } from "../api/types.ts";
import { requestWords } from "../words/requests.ts";
import { Visible } from "./Visible.tsx";

export type Answered = Required<Picked>;
/** A function of the answer so far, since two inputs can come before the next drawing. */
export type Change = (pick: Answered) => Answered;
export const UNANSWERED: Answered = { options: [], text: "" };
export const isAnswered = ({ options, text }: Answered) => options.length > 0 || text.trim() !== "";

/** Where one answer is wanted, an option and the person's own words replace each other. */
export function Answerable(props: { question: Question; pick: Answered; onPick: (change: Change) => void }) {
  const r = requestWords();
  const { question, pick, onPick } = props;
  const { options, many, free } = question;
  const group = useId();
  const choose = (place: number, chosen: boolean) =>
    onPick((pick) => {
      const others = pick.options.filter((one) => one !== place);
      if (!many) return { options: [place], text: "" };
      return { ...pick, options: chosen ? [...others, place].sort((a, b) => a - b) : others };
    });
  const write = (text: string) => onPick((pick) => ({ options: many || !text.trim() ? pick.options : [], text }));
  return (
    <fieldset class="asking">
      <legend>
        <Asks {...question} />
        {many && <span class="aside"> {r.chooseMany}</span>}
      </legend>
      {options.map((option, place) => (
        <label key={place} class="option">
          <input
            {...(many ? { type: "checkbox" } : { type: "radio" })}
            name={group}
            checked={pick.options.includes(place)}
            onChange={({ currentTarget }) => choose(place, currentTarget.checked)}
          />
          <OptionText {...option} />
        </label>
      ))}
      {free && (
        <input
          type="text"
          class="field"
          autocomplete="off"
          aria-label={r.ownWords}
          placeholder={r.ownWords}
          value={pick.text}
          onInput={({ currentTarget }) => write(currentTarget.value)}
        />
      )}
    </fieldset>
  );
}

export function ReadOnly(question: Question) {
  return (
    <div class="asking">
      <p>
        <Asks {...question} />
      </p>
      <ol>
        {question.options.map((option, place) => (
          <li key={place}>
            <OptionText {...option} />
          </li>
        ))}
      </ol>
    </div>
  );
}

function Asks({ header, text }: Question) {
  return (
    <>
      {header && (
        <span class="topic aside">
          <Visible text={header} prose />
        </span>
      )}
      <span class="question">
        <Visible text={text} prose />
      </span>
    </>
  );
}

function OptionText({ label, description }: Question["options"][number]) {
  return (
    <span>
      <Visible text={label} prose />
      {description && description !== label && (
        <span class="aside">
          {" · "}
          <Visible text={description} prose />
        </span>
      )}
    </span>
  );
}
