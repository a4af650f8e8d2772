interface Props {
  label: string;
  options: Iterable<readonly [string, string]>;
  value: string;
  choose: (value: string) => void;
}

export function Pick({ label, options, value, choose }: Props) {
  return (
    <select class="field" aria-label={label} value={value} onChange={(event) => choose(event.currentTarget.value)}>
      {[...options].map(([key, name]) => (
        <option key={key} value={key}>
          {name}
        </option>
      ))}
    </select>
  );
}
