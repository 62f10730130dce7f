import type { JudgeRun } from "@/api/schema";
import { Card } from "@/components/Card";
import { Table } from "@/components/Table";
import { moment } from "@/lib/dates";
import { count } from "@/lib/format";

export function JudgeRuns({ runs }: { runs: JudgeRun[] }) {
  if (!runs.length) return null;
  return (
    <Card title="Latest judge runs">
      <Table
        name="Latest judge runs"
        rows={runs}
        columns={[
          {
            name: "Judge",
            kind: "text",
            cell: ({ judges, rubric_name, problem }) => (
              <>
                {judges} <p className="note">{problem ?? rubric_name}</p>
              </>
            ),
          },
          { name: "Started", kind: "figure", isMinor: true, cell: (run) => moment(run.started_at) },
          {
            name: "Labelled",
            kind: "figure",
            cell: (run) => `${count(run.turns_labelled)} of ${count(run.turns_planned)}`,
          },
          { name: "Failed", kind: "figure", cell: (run) => count(run.turns_failed) },
        ]}
      />
    </Card>
  );
}
