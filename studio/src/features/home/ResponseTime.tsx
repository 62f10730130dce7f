import { api } from "@/api/client";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Table } from "@/components/Table";
import { useFilters } from "@/lib/filters";
import { count, duration } from "@/lib/format";

export function ResponseTime() {
  const latency = api.useQuery("get", "/api/dashboard/latency", { params: { query: useFilters().filters } });
  const { data } = latency;
  const overall = data?.measured_turns && `Median ${duration(data.p50)}; nine in ten within ${duration(data.p90)}`;
  return (
    <Card title="Response time" note={overall || undefined}>
      <Loaded query={latency}>
        {({ by_model, basis }) =>
          by_model.length ? (
            <>
              <Table
                name="Response time by model"
                rows={by_model}
                columns={[
                  { name: "Model", kind: "main", cell: (row) => row.model },
                  { name: "Turns", kind: "figure", sortBy: "measured_turns", cell: (row) => count(row.measured_turns) },
                  { name: "Median", kind: "figure", sortBy: "p50", cell: (row) => duration(row.p50) },
                  { name: "90th", kind: "figure", sortBy: "p90", cell: (row) => duration(row.p90) },
                ]}
              />
              <p className="note">{basis}</p>
            </>
          ) : (
            <Notice
              title="No response was timed"
              advice="These transcripts do not record when each turn was written."
            />
          )
        }
      </Loaded>
    </Card>
  );
}
