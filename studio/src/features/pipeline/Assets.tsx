import type { AssetState } from "@/api/schema";
import { Ago } from "@/components/Ago";
import { Badge } from "@/components/Badge";
import { Card } from "@/components/Card";
import { Prose } from "@/components/Prose";
import { Table } from "@/components/Table";

export function Assets({ assets }: { assets: AssetState[] }) {
  return (
    <Card title="Assets" note="Upstream first. Those that call a model run only when you ask.">
      <Table
        name="Assets"
        rows={assets}
        columns={[
          {
            name: "Asset",
            cell: ({ name, dagster_url }) =>
              dagster_url ? (
                <a className="link" href={dagster_url} target="_blank" rel="noreferrer">
                  {name}
                </a>
              ) : (
                name
              ),
          },
          {
            name: "State",
            kind: "text",
            cell: (asset) => (
              <>
                <State {...asset} />
                <p className="note">{asset.problem && <Prose text={asset.problem} />}</p>
              </>
            ),
          },
          { name: "Command", isMinor: true, cell: ({ command }) => <code>{command}</code> },
          {
            name: "Last run",
            kind: "figure",
            cell: ({ completed_at }) =>
              completed_at ? <Ago instant={completed_at} /> : <span className="muted">never</span>,
          },
        ]}
      />
    </Card>
  );
}

function State({ problem, is_pending, calls_a_model, completed_at }: AssetState) {
  if (problem) return <Badge tone="bad">Blocked</Badge>;
  if (calls_a_model && (is_pending || !completed_at)) return <Badge>On request</Badge>;
  if (is_pending) return <Badge tone="warning">Has work to do</Badge>;
  return completed_at ? <Badge tone="good">Up to date</Badge> : <Badge>Nothing to do</Badge>;
}
