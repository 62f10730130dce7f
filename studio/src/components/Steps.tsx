import { ChevronRight } from "lucide-react";
import { Fragment } from "react";
import { Badge } from "./Badge";

const MOST_STEPS = 12;

export function Steps({ steps }: { steps: string[] }) {
  return (
    <span className="steps">
      {steps.slice(0, MOST_STEPS).map((step, place) => (
        <Fragment key={place}>
          {place > 0 && <ChevronRight />}
          <Badge>{step}</Badge>
        </Fragment>
      ))}
      {steps.length > MOST_STEPS && <span className="note">&nbsp;and {steps.length - MOST_STEPS} more</span>}
    </span>
  );
}
