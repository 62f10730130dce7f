import { api } from "@/api/client";
import { Badge } from "@/components/Badge";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Select } from "@/components/Select";
import { Table } from "@/components/Table";
import { count, counted, decimal, percent, words } from "@/lib/format";
import { useParams } from "@/lib/params";

export function Agreement({ sources }: { sources: string[] }) {
  const { params, setParams } = useParams();
  const a = params.a ?? sources.find((source) => source.startsWith("rubric:")) ?? sources[0];
  const b = params.b ?? sources.find((source) => source !== a);
  const agreement = api.useQuery(
    "get",
    "/api/judge/agreement",
    { params: { query: { a, b } } },
    { enabled: Boolean(b) },
  );
  if (!b) {
    return (
      <Notice
        state="missing"
        title="Agreement needs two sources of labels"
        advice="Run `session-analytics analyze`, then label some turns yourself on a session's timeline."
      />
    );
  }
  return (
    <Card
      title="Agreement"
      note="Precision and recall take the second source as right."
      actions={
        <>
          <Select name="First source" options={sources} value={a} onChange={(a) => setParams({ a })} />
          <Select name="Second source" options={sources} value={b} onChange={(b) => setParams({ b })} />
        </>
      }
    >
      <Loaded query={agreement}>
        {({ labels, turns, min_pairs }) => (
          <>
            <Table
              name="Agreement"
              rows={labels}
              columns={[
                {
                  name: "Label",
                  kind: "text",
                  cell: (row) => (
                    <>
                      {words(row.label)} {!row.sufficient && <Badge>Too few</Badge>}
                    </>
                  ),
                },
                { name: "Pairs", kind: "figure", cell: (row) => count(row.n) },
                { name: "Agree", kind: "figure", cell: (row) => percent(row.agreement) },
                { name: "Kappa", kind: "figure", isMinor: true, cell: (row) => decimal(row.kappa) },
                { name: "Precision", kind: "figure", isMinor: true, cell: (row) => percent(row.precision) },
                { name: "Recall", kind: "figure", isMinor: true, cell: (row) => percent(row.recall) },
              ]}
            />
            <p className="note">
              Both labelled {counted(turns, "turn")}. A figure needs {min_pairs} pairs to mean much.
            </p>
          </>
        )}
      </Loaded>
    </Card>
  );
}
