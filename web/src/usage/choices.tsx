import { amended, navigate, routedQuery } from "../state/route.ts";
import { Choice } from "../ui/Choice.tsx";
import { AgentAndProject, type Amend, Days, Filter } from "../ui/Filters.tsx";
import { words } from "../words/index.ts";
import { usageWords } from "../words/usage.ts";
import { GROUPINGS, MEASURES, PRESETS, type Question, SPLITS } from "./question.ts";

const amend: Amend = (values) => navigate(amended(values), "replaceState");

/** A `Choice` that lives in the address. */
const routed = <T extends string>(value: T | null, write: (chosen: T) => Parameters<Amend>[0]) => ({
  get value() {
    return value;
  },
  set value(chosen: T | null) {
    if (chosen) amend(write(chosen));
  },
});

/** `modelName` is what the report calls the model that the address names, if it names one. */
export function Filters({ question, modelName }: { question: Question; modelName?: string }) {
  const [t, u] = [words(), usageWords()];
  const { by, preset, period } = question;
  const model = routedQuery.value.get("model");
  return (
    <div class="filters">
      <Choice
        label={u.period}
        options={PRESETS}
        chosen={routed(preset, (days) => ({ days, since: null, until: null }))}
        draw={(one) => u.presets[one]}
      />
      <Days period={period} amend={(days) => amend({ ...days, days: "all" })} />
      <AgentAndProject amend={amend} />
      {model && (
        <Filter name="model" label={t.model} any={u.anyModel} options={[[model, modelName ?? model]]} amend={amend} />
      )}
      <Choice
        class="segments grouping"
        label={u.grouping}
        options={GROUPINGS}
        chosen={routed(by, (by) => ({ by }))}
        draw={(one) => u.by[one]}
      />
    </div>
  );
}

export function ChartChoices({ question: { measure, split } }: { question: Question }) {
  const u = usageWords();
  return (
    <>
      <Choice
        label={u.measure}
        options={MEASURES}
        chosen={routed(measure, (measure) => ({ measure }))}
        draw={(one) => u.measures[one]}
      />
      <Choice
        label={u.split}
        options={SPLITS}
        chosen={routed(split, (split) => ({ split }))}
        draw={(one) => u.splits[one]}
      />
    </>
  );
}
