import { api } from "@/api/client";
import type { EvidenceReport } from "@/api/schema";
import { Dialog } from "@/components/Dialog";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { useParams, wholeNumber } from "@/lib/params";

/** The API serves a record as it was written; these are the parts that point further. */
interface RunRecord {
  routing_decisions: unknown[];
  verifiers: { evidence_ref?: string | null }[];
  repair_cycles: { evidence_ref?: string | null }[];
}

const NOTHING_OPEN = { artifact: null, record: null, decision: null, arm: null, task: null };

/** The piece of evidence that the address names. */
export function EvidenceViewer({ id, report }: { id: string; report: EvidenceReport }) {
  const { params, setParams } = useParams();
  const { artifact, arm, task = "" } = params;
  const record = wholeNumber(params.record);
  if (!artifact) return null;
  const arms = Object.entries(report.arms).filter(([name, { tasks }]) => (!arm || name === arm) && task in tasks);
  return (
    <Dialog
      title={record === undefined ? `Report on ${task}` : `Record ${record}`}
      look="drawer"
      onClose={() => setParams(NOTHING_OPEN)}
    >
      {record === undefined ? (
        <Json
          value={arms.length ? Object.fromEntries(arms.map(([name, { tasks }]) => [name, tasks[task]])) : undefined}
        />
      ) : (
        <Record id={id} place={record} decision={wholeNumber(params.decision)} />
      )}
    </Dialog>
  );
}

function Record({ id, place, decision }: { id: string; place: number; decision?: number }) {
  const path = { set_id: id, name: "routing_runs" };
  const runs = api.useQuery(
    "get",
    "/api/routing/evidence/{set_id}/artifact/{name}",
    { params: { path } },
    { refetchInterval: false },
  );
  return (
    <Loaded query={runs}>
      {({ content }) => {
        const record = (content as { records: RunRecord[] }).records[place];
        const files = [...(record?.verifiers ?? []), ...(record?.repair_cycles ?? [])].flatMap(
          (each) => each.evidence_ref ?? [],
        );
        return (
          <>
            {[...new Set(files)].map((file) => (
              <File key={file} id={id} file={file} />
            ))}
            <Json value={decision === undefined ? record : record?.routing_decisions[decision]} />
          </>
        );
      }}
    </Loaded>
  );
}

function File({ id, file }: { id: string; file: string }) {
  const query = api.useQuery("get", "/api/routing/evidence/{set_id}/evidence-file", {
    params: { path: { set_id: id }, query: { ref: file } },
  });
  return (
    <div className="stack tight">
      <h3>{file}</h3>
      <Loaded query={query} height={40}>
        {({ content }) => <pre className="excerpt">{content}</pre>}
      </Loaded>
    </div>
  );
}

function Json({ value }: { value: unknown }) {
  if (value === undefined) return <Notice state="not-found" title="The set has no such evidence" />;
  return <pre className="excerpt">{JSON.stringify(value, null, 2)}</pre>;
}
