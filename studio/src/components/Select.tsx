export type Option = string | readonly [value: string, text: string];

interface Props {
  name: string;
  value: string | undefined;
  options: readonly Option[];
  /** The text of choosing nothing, where that is allowed. */
  blank?: string;
  onChange: (value: string) => void;
}

export function Select({ name, value = "", options, blank, onChange }: Props) {
  const texts = new Map(options.map((option) => (typeof option === "string" ? [option, option] : option)));
  // A link may carry a value that is not offered, and it must show because it applies.
  if (value && !texts.has(value)) texts.set(value, value);
  return (
    <select aria-label={name} value={value} onChange={(event) => onChange(event.target.value)}>
      {blank && <option value="">{blank}</option>}
      {[...texts].map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}
