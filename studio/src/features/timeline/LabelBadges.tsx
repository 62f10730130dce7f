import type { TurnView } from "@/api/schema";
import { Badge } from "@/components/Badge";
import { words } from "@/lib/format";

type Labels = NonNullable<TurnView["labels"]>;

/** What the judge found true or out of the ordinary, and everything that people said. */
export function LabelBadges({ turn }: { turn: TurnView }) {
  const judged = Object.entries(turn.labels ?? {}).filter(
    ([name, value]) => value === true || (name === "sentiment" && value && value !== "NEUTRAL"),
  );
  const corrected = Object.entries(turn.human_labels).flatMap(([person, labels]) =>
    Object.entries(labels).flatMap(([name, value]) => (value === null ? [] : [`${person}: ${describe(name, value)}`])),
  );
  if (!judged.length && !corrected.length) return null;
  return (
    <div className="row">
      {judged.map(([name, value]) => (
        <Badge key={name}>{describe(name, value)}</Badge>
      ))}
      {corrected.map((text) => (
        <Badge key={text} tone="accent">
          {text}
        </Badge>
      ))}
    </div>
  );
}

function describe(name: string, value: Labels[string]): string {
  if (typeof value === "string") return words(value);
  if (typeof value === "number") return `Quality ${value} of 5`;
  return value ? words(name) : `Not: ${words(name).toLowerCase()}`;
}
