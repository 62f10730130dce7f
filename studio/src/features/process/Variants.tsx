import type { VariantList } from "@/api/schema";
import { Capped } from "@/components/Capped";
import { Card } from "@/components/Card";
import { Steps } from "@/components/Steps";
import { Table } from "@/components/Table";
import { count, dollars, duration, percent } from "@/lib/format";
import { CasesLink } from "./Cases";

export function Variants({ variants, total }: VariantList) {
  return (
    <Card title="Variants" note="The commonest ways from a prompt to its answer">
      <Table
        name="Variants"
        rows={variants}
        columns={[
          {
            name: "Steps",
            kind: "text",
            cell: ({ activities }) => (
              <CasesLink variant={activities.join(",")}>
                <Steps steps={activities} />
              </CasesLink>
            ),
          },
          { name: "Cases", kind: "figure", cell: (row) => count(row.cases) },
          { name: "Share", kind: "figure", isMinor: true, cell: (row) => percent(row.share) },
          { name: "Time", kind: "figure", isMinor: true, cell: (row) => duration(row.duration_seconds) },
          { name: "Cost", kind: "figure", cell: (row) => dollars(row.cost_usd) },
        ]}
      />
      <Capped shown={variants.length} total={total} noun="variants" />
    </Card>
  );
}
