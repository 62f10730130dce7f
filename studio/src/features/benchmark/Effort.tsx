import { api } from "@/api/client";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { Table } from "@/components/Table";
import { count, dollars, duration } from "@/lib/format";

const MEASURES = [
  { name: "Turns", key: "turns", format: count },
  { name: "Tool calls", key: "tool_calls", format: count },
  { name: "Errors", key: "errors", format: count },
  { name: "Length", key: "duration_seconds", format: duration },
  { name: "Cost", key: "cost_usd", format: dollars },
] as const;

export function Effort() {
  return (
    <Card title="What a session takes" note="Across all sessions, for comparison">
      <Loaded query={api.useQuery("get", "/api/predict/effort")}>
        {(effort) => (
          <Table
            name="What a session takes"
            rows={MEASURES.map((measure) => ({ ...measure, ...effort[measure.key] }))}
            columns={[
              { name: "Measure", cell: (row) => row.name },
              { name: "Median", kind: "figure", cell: (row) => row.format(row.median) },
              { name: "90th", kind: "figure", cell: (row) => row.format(row.p90) },
              { name: "Most", kind: "figure", cell: (row) => row.format(row.max) },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
