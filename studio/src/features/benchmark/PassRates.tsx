import { api } from "@/api/client";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { Table } from "@/components/Table";
import { count, pathTail, percent } from "@/lib/format";

export function PassRates() {
  return (
    <Card title="Pass rate by project">
      <Loaded query={api.useQuery("get", "/api/predict/outcome")}>
        {({ projects, min_observations, basis }) => (
          <>
            <Table
              name="Pass rate by project"
              rows={projects}
              columns={[
                {
                  name: "Project",
                  kind: "main",
                  cell: (row) => (row.project_path ? pathTail(row.project_path) : "Not linked"),
                },
                { name: "Attempts", kind: "figure", cell: (row) => count(row.attempts) },
                {
                  name: "Passed",
                  kind: "figure",
                  cell: (row) => (row.sufficient ? percent(row.predicted_pass_rate) : "Too few"),
                },
              ]}
            />
            <p className="note">
              {basis} A rate needs {min_observations} attempts.
            </p>
          </>
        )}
      </Loaded>
    </Card>
  );
}
