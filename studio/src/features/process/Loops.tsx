import type { ReworkLoop } from "@/api/schema";
import { FirstFew } from "@/components/Capped";
import { Card } from "@/components/Card";
import { Notice } from "@/components/Notice";
import { Steps } from "@/components/Steps";
import { Table } from "@/components/Table";
import { count, dollars, duration } from "@/lib/format";
import { CasesLink } from "./Cases";

export function Loops({ loops }: { loops: ReworkLoop[] }) {
  return (
    <Card title="Rework loops" note="A check fails, and the work goes round again">
      {loops.length ? (
        <FirstFew items={loops} few={6} noun="loops">
          {(rows) => (
            <Table
              name="Rework loops"
              rows={rows}
              columns={[
                {
                  name: "Loop",
                  kind: "text",
                  cell: ({ activities }) => (
                    <CasesLink loop={activities.join(",")}>
                      <Steps steps={activities} />
                    </CasesLink>
                  ),
                },
                { name: "Rounds", kind: "figure", cell: (row) => count(row.rounds) },
                { name: "Time", kind: "figure", isMinor: true, cell: (row) => duration(row.duration_seconds) },
                { name: "Cost", kind: "figure", cell: (row) => dollars(row.cost_usd) },
              ]}
            />
          )}
        </FirstFew>
      ) : (
        <Notice title="No rework loops" />
      )}
    </Card>
  );
}
