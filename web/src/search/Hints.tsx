import { Icon } from "../ui/Icon.tsx";
import { searchWords } from "../words/search.ts";

export function Hints() {
  const s = searchWords();
  return (
    <div class="blank">
      <Icon name="search" />
      <h2>{s.invitation}</h2>
      <p>{s.covers}</p>
      <dl class="hints">
        {s.examples.map(([typed, finds]) => (
          <div key={typed}>
            <dt>
              <code>{typed}</code>
            </dt>
            <dd>{finds}</dd>
          </div>
        ))}
        {s.keys.map(([keys, does]) => (
          <div key={keys}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
