import { api } from "@/api/client";
import type { Analysis, operations } from "@/api/schema";
import { Callout, Refusal } from "@/components/Callout";
import { Card } from "@/components/Card";
import { Loaded, Loading } from "@/components/Loaded";
import { moment } from "@/lib/dates";
import { count, counted } from "@/lib/format";
import { AnalysisResult } from "./AnalysisResult";

type Kind = operations["analyse"]["parameters"]["path"]["kind"];

export function Analyses({ id }: { id: number }) {
  const analyses = api.useQuery("get", "/api/sessions/{id}/analysis", { params: { path: { id } } });
  return (
    <Loaded query={analyses}>
      {({ judge, archive, kinds, titles }) => (
        <>
          <Callout>
            {`Running an analysis sends this session's stored text to \`${judge}\`. ${count(archive.archived_turns)} of ${counted(archive.turns, "turn")} are archived whole; for the rest it sees previews.`}
          </Callout>
          {Object.entries(kinds).map(([kind, stored]) => (
            <AnalysisCard key={kind} id={id} kind={kind as Kind} title={titles[kind]} stored={stored} />
          ))}
        </>
      )}
    </Loaded>
  );
}

function AnalysisCard({
  id,
  kind,
  title,
  stored,
}: {
  id: number;
  kind: Kind;
  title?: string;
  stored: Analysis | null;
}) {
  const run = api.useMutation("post", "/api/sessions/{id}/analysis/{kind}");
  const failure = run.data?.error ?? stored?.error;
  return (
    <Card
      title={title}
      note={stored ? provenanceOf(stored) : "Not run yet"}
      actions={
        <button
          className="button"
          disabled={run.isPending}
          onClick={() => run.mutate({ params: { path: { id, kind } }, body: { force: true } })}
        >
          {run.isPending ? "Asking the judge…" : stored ? "Run again" : "Run"}
        </button>
      }
    >
      <Refusal error={run.error ?? failure} />
      {run.data?.kept_previous && <Callout>The new attempt failed, so the earlier result stays.</Callout>}
      {run.isPending ? <Loading height={80} /> : stored?.result && <AnalysisResult id={id} result={stored.result} />}
    </Card>
  );
}

function provenanceOf({ judge, created_at, transcript_chars, transcript_source, truncated }: Analysis): string {
  const seen = `saw ${counted(transcript_chars, "character")} (${transcript_source}${truncated ? ", cut short" : ""})`;
  return `${judge} · ${moment(created_at)} · ${seen}`;
}
