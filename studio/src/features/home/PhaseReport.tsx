import { api } from "@/api/client";
import { Card } from "@/components/Card";
import { Steps } from "@/components/Steps";
import { Table } from "@/components/Table";
import { count, baseName, UNKNOWN } from "@/lib/format";

/** Shown only where a client recorded its own phases. */
export function PhaseReport() {
  const { data } = api.useQuery("get", "/api/dashboard/phase-process");
  if (!data?.projects_with_history) return null;
  const rows = data.projects.flatMap(({ project_path, features }) =>
    features.map((each) => ({ project_path, ...each })),
  );
  const cut = data.any_history_may_be_truncated && ` Only the last ${data.retention_cap} moves of a project are kept.`;
  return (
    <Card title="Recorded phases" note={`${data.absence_note}${cut || ""}`}>
      <Table
        name="Recorded phases"
        rows={rows}
        columns={[
          { name: "Project", cell: (row) => baseName(row.project_path) },
          { name: "Feature", cell: (row) => row.feature_id ?? UNKNOWN },
          { name: "Phases", kind: "text", cell: (row) => <Steps steps={row.phases_seen} /> },
          { name: "Rework cycles", kind: "figure", cell: (row) => count(row.rework_cycles) },
          { name: "Oscillations", kind: "figure", cell: (row) => count(row.oscillations) },
          { name: "Review", cell: (row) => (row.review_observed ? "Seen" : "Not seen") },
        ]}
      />
    </Card>
  );
}
