import { Fragment } from "react";

/** The ranges count code points, where a JavaScript string counts UTF-16 units. */
export function Highlighted({ text, ranges }: { text: string; ranges: number[][] }) {
  const points = [...text];
  const cuts = [0, ...ranges.flat()];
  return (
    <p>
      {cuts.map((start, place) => {
        const Part = place % 2 ? "mark" : Fragment;
        return <Part key={place}>{points.slice(start, cuts[place + 1]).join("")}</Part>;
      })}
    </p>
  );
}
