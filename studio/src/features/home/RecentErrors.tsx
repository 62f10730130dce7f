import { api } from "@/api/client";
import { Capped } from "@/components/Capped";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Table } from "@/components/Table";
import { errorColumns } from "@/features/session/errorColumns";
import { moment } from "@/lib/dates";
import { useFilters } from "@/lib/filters";

export function RecentErrors() {
  const query = { ...useFilters().filters, limit: 8 };
  const recent = api.useQuery("get", "/api/resources/recent-errors", { params: { query } });
  return (
    <Card title="Recent errors">
      <Loaded query={recent}>
        {({ errors, total }) =>
          total ? (
            <>
              <Table
                name="Recent errors"
                rows={errors}
                columns={[
                  ...errorColumns<(typeof errors)[number]>((error) => error.session_id),
                  { name: "Project", isMinor: true, cell: (error) => error.project },
                  { name: "When", kind: "figure", isMinor: true, cell: (error) => moment(error.timestamp) },
                ]}
              />
              <Capped shown={errors.length} total={total} noun="errors, newest first" />
            </>
          ) : (
            <Notice title="No tool call failed" />
          )
        }
      </Loaded>
    </Card>
  );
}
