import type { BuildPhase, LedgerEvent } from "@/api/schema";
import { FirstFew } from "@/components/Capped";
import { Card } from "@/components/Card";
import { Table } from "@/components/Table";
import { moment } from "@/lib/dates";
import { count, words } from "@/lib/format";

export function Phases({ phases }: { phases: BuildPhase[] }) {
  if (!phases.length) return null;
  return (
    <Card title="Phases">
      <Table
        name="Phases"
        rows={phases}
        columns={[
          { name: "Phase", kind: "main", cell: ({ n, title }) => `${n}. ${title ?? ""}` },
          { name: "Status", cell: (phase) => words(phase.status) },
          { name: "Review", isMinor: true, cell: (phase) => words(phase.review_verdict) },
          { name: "Rounds", kind: "figure", cell: (phase) => count(phase.rounds) },
          { name: "Fix sessions", kind: "figure", isMinor: true, cell: (phase) => count(phase.fix_sessions) },
          { name: "Commits", kind: "figure", isMinor: true, cell: (phase) => count(phase.commits) },
        ]}
      />
    </Card>
  );
}

export function Events({ title, events }: { title: string; events: LedgerEvent[] }) {
  if (!events.length) return null;
  return (
    <Card title={title}>
      <FirstFew items={events} few={20} noun="events">
        {(rows) => (
          <Table
            name={title}
            rows={rows}
            columns={[
              { name: "Event", cell: (row) => words(row.event) },
              { name: "Detail", kind: "text", cell: (row) => row.detail },
              { name: "When", kind: "figure", isMinor: true, cell: (row) => moment(row.ts) },
            ]}
          />
        )}
      </FirstFew>
    </Card>
  );
}
