interface Props<Choice extends string> {
  name: string;
  /** The text of each choice, by its value. */
  choices: Record<Choice, string>;
  value: Choice;
  onChange: (value: Choice) => void;
  look?: "segmented" | "tabs";
}

export function Segmented<Choice extends string>({
  name,
  choices,
  value,
  onChange,
  look = "segmented",
}: Props<Choice>) {
  return (
    <div className={look} role="group" aria-label={name}>
      {(Object.keys(choices) as Choice[]).map((choice) => (
        <button key={choice} type="button" aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {choices[choice]}
        </button>
      ))}
    </div>
  );
}
