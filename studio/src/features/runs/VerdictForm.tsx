import { type FormEvent, useState } from "react";
import { api } from "@/api/client";
import type { BuildRun } from "@/api/answers";
import type { RunVerdict } from "@/api/schema";
import { Refusal } from "@/components/Callout";
import { Card } from "@/components/Card";
import { Select } from "@/components/Select";
import { moment } from "@/lib/dates";
import { oneOf } from "@/lib/params";

const VERDICTS: Record<RunVerdict["verdict"], string> = {
  merged_unmodified: "Merged unmodified",
  merged_with_fixes: "Merged with fixes",
  rejected: "Rejected",
};

export function VerdictForm({ run }: { run: BuildRun }) {
  const [verdict, setVerdict] = useState<string>(run.verdict?.verdict ?? "");
  const [note, setNote] = useState(run.verdict?.note ?? "");
  const params = { path: { key: run.key } };
  const save = api.useMutation("put", "/api/runs/{key}/verdict");
  const remove = api.useMutation("delete", "/api/runs/{key}/verdict", {
    onSuccess() {
      setVerdict("");
      setNote("");
    },
  });
  function submit(event: FormEvent) {
    event.preventDefault();
    save.mutate({ params, body: { verdict: oneOf(verdict, VERDICTS), note: note || null } });
  }
  return (
    <Card
      title="Verdict"
      note={run.verdict ? `Saved ${moment(run.verdict.set_at)}` : "What became of the pull request?"}
    >
      <form className="stack" onSubmit={submit}>
        <Select
          name="Verdict"
          blank="Choose a verdict"
          options={Object.entries(VERDICTS)}
          value={verdict}
          onChange={setVerdict}
        />
        <textarea
          aria-label="Note"
          placeholder="Note, if any"
          rows={2}
          value={note}
          onChange={({ target }) => setNote(target.value)}
        />
        <div className="row">
          <button className="button primary" disabled={!verdict || save.isPending}>
            Save verdict
          </button>
          {run.verdict && (
            <button type="button" className="button" onClick={() => remove.mutate({ params })}>
              Remove
            </button>
          )}
        </div>
        <Refusal error={save.error ?? remove.error} />
      </form>
    </Card>
  );
}
