import type { SkippedRecords } from "@/api/schema";
import { Capped } from "@/components/Capped";
import { Card } from "@/components/Card";
import { Table } from "@/components/Table";
import { counted } from "@/lib/format";

export function Skipped({ count, files, first }: SkippedRecords) {
  if (!count) return null;
  return (
    <Card title="Skipped records" note={`In ${counted(files, "file")}. Every complete record around them was kept.`}>
      <Table
        name="Skipped records"
        rows={first}
        columns={[
          { name: "File", kind: "text", cell: (record) => record.path },
          { name: "Line", kind: "figure", cell: (record) => record.line },
          { name: "Reason", kind: "text", cell: (record) => record.reason },
        ]}
      />
      <Capped shown={first.length} total={count} noun="records" />
    </Card>
  );
}
