import type { FindingDetail } from "@/api/schema";
import { Capped } from "@/components/Capped";
import { Card } from "@/components/Card";
import { SessionLink } from "@/components/SessionLink";
import { Table } from "@/components/Table";
import { moment } from "@/lib/dates";
import { count, dollars } from "@/lib/format";

export function Evidence({ finding }: { finding: FindingDetail }) {
  return (
    <Card title="Evidence" note="Costliest first. Each opens at its turn.">
      <Table
        name="Evidence"
        rows={finding.evidence}
        columns={[
          {
            name: "Session",
            kind: "main",
            cell: (each) => (
              <>
                <SessionLink id={each.session_id} turn={each.sequence_num} title={each.session_title} />
                {each.example && <p className="note cut">{each.example}</p>}
              </>
            ),
          },
          { name: "Turn", kind: "figure", cell: (each) => each.sequence_num },
          { name: "When", kind: "figure", isMinor: true, cell: (each) => moment(each.at) },
          { name: "Cost", kind: "figure", cell: (each) => dollars(each.cost_usd) },
        ]}
      />
      <Capped shown={finding.evidence.length} total={finding.occurrences} noun="occurrences" />
    </Card>
  );
}

export function Examples({ finding }: { finding: FindingDetail }) {
  if (!finding.examples.length) return null;
  return (
    <Card title="Commonest examples">
      <Table
        name="Examples"
        rows={finding.examples}
        columns={[
          { name: "Example", kind: "text", cell: (example) => example.text },
          { name: "Times", kind: "figure", cell: (example) => count(example.occurrences) },
          { name: "Sessions", kind: "figure", cell: (example) => count(example.sessions) },
        ]}
      />
    </Card>
  );
}
