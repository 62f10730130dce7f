interface Props {
  name: string;
  value: string | undefined;
  onChange: (day: string) => void;
}

/** The limits keep a year that is half typed from being sent. */
export function DayInput({ name, value, onChange }: Props) {
  return (
    <input
      type="date"
      aria-label={name}
      min="2000-01-01"
      max="2999-12-31"
      defaultValue={value}
      onChange={({ target }) => target.validity.valid && onChange(target.value)}
    />
  );
}
