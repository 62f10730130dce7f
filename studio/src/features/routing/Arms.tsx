import type { EvidenceReport } from "@/api/schema";
import { Badge } from "@/components/Badge";
import { Card } from "@/components/Card";
import { Table } from "@/components/Table";
import { decimal, dollars } from "@/lib/format";

export function Arms({ report: { arms, pareto, quality_fn, cost_basis } }: { report: EvidenceReport }) {
  const frontier = pareto.status === "ok" ? pareto.frontier.map(({ arm }) => arm) : [];
  return (
    <Card title="Arms" note={`Quality by ${quality_fn}; cost basis: ${cost_basis}`}>
      <Table
        name="Arms"
        rows={Object.entries(arms).map(([name, arm]) => ({ name, ...arm }))}
        columns={[
          {
            name: "Arm",
            kind: "text",
            cell: ({ name, cost, insufficient }) => (
              <>
                {name} {frontier.includes(name) && <Badge tone="accent">On the frontier</Badge>}
                <p className="note">{[cost.reason, ...Object.values(insufficient)].filter(Boolean).join("; ")}</p>
              </>
            ),
          },
          { name: "Quality", kind: "figure", sortBy: "quality", cell: (arm) => decimal(arm.quality) },
          { name: "Cost", kind: "figure", cell: (arm) => dollars(arm.cost.value) },
        ]}
      />
      <p className="note">
        {pareto.status === "ok"
          ? "No other arm beats one on the frontier in both quality and cost."
          : `There is no frontier: ${pareto.reason}`}
      </p>
    </Card>
  );
}
