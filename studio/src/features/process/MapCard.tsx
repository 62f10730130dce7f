import type { ProcessMap } from "@/api/schema";
import { Capped } from "@/components/Capped";
import { Card } from "@/components/Card";
import { Segmented } from "@/components/Segmented";
import { Select } from "@/components/Select";
import { oneOf, useParams, wholeNumber } from "@/lib/params";
import { MapDrawing } from "./MapDrawing";

const NAMES = { frequency: "Frequency", time: "Time", dollars: "Dollars" };
const PATH_COUNTS = [8, 16, 24, 40, 80];
const USUAL_PATHS = 16;

export function MapCard({ map }: { map: ProcessMap }) {
  const { params, setParams } = useParams();
  const measure = oneOf(params.measure, NAMES);
  const paths = Math.min(wholeNumber(params.paths) || USUAL_PATHS, Math.max(...PATH_COUNTS));
  return (
    <Card
      title="Process map"
      note="An arrow carries the time and cost of the step that it leads to. Choose a step or an arrow for its cases."
      actions={
        <>
          <Select
            name="Paths drawn"
            options={PATH_COUNTS.map((each) => [String(each), `Top ${each} paths`])}
            value={String(paths)}
            onChange={(paths) => setParams({ paths })}
          />
          <Segmented name="Measure" choices={NAMES} value={measure} onChange={(measure) => setParams({ measure })} />
        </>
      }
    >
      <MapDrawing
        map={map}
        measure={measure}
        paths={paths}
        onPick={(steps) => setParams({ through: steps.join(",") })}
      />
      <Capped shown={paths} total={map.edges.length} noun="paths, heaviest first" />
    </Card>
  );
}
