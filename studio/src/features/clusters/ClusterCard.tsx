import type { Cluster } from "@/api/schema";
import { FirstFew } from "@/components/Capped";
import { Card } from "@/components/Card";
import { Cost } from "@/components/Cost";
import { SessionLink } from "@/components/SessionLink";
import { Table } from "@/components/Table";
import { day } from "@/lib/dates";
import { count, counted } from "@/lib/format";

export function ClusterCard({
  identity,
  size,
  directed_edge_count,
  sessions,
  projects,
  cost_usd,
  unpriced_requests,
}: Cluster) {
  const where = projects.flatMap(({ project }) => project ?? []).join(", ");
  return (
    <Card
      title={counted(size, "session") + (where && ` in ${where}`)}
      note={`${counted(directed_edge_count, "directed edge")} · ${identity}`}
      actions={
        <strong className="figure">
          <Cost usd={cost_usd} unpriced={unpriced_requests} />
        </strong>
      }
    >
      <FirstFew items={sessions} few={5} noun="sessions">
        {(rows) => (
          <Table
            name={`Sessions of ${identity}`}
            rows={rows}
            columns={[
              { name: "Session", kind: "main", cell: (row) => <SessionLink id={row.id} title={row.title} /> },
              { name: "Started", kind: "figure", isMinor: true, cell: (row) => day(row.started_at) },
              { name: "Turns", kind: "figure", isMinor: true, cell: (row) => count(row.turn_count) },
              {
                name: "Cost",
                kind: "figure",
                cell: (row) => <Cost usd={row.cost_usd} unpriced={row.unpriced_count} />,
              },
            ]}
          />
        )}
      </FirstFew>
    </Card>
  );
}
