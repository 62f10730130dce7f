import type { EvidenceSets } from "@/api/schema";
import { Callout } from "@/components/Callout";
import { Card } from "@/components/Card";
import { Table } from "@/components/Table";
import { count, words } from "@/lib/format";
import { SetLink, shortId } from "./SetLink";

export function Sets({ sets }: EvidenceSets) {
  const valid = sets.filter((set) => set.state === "valid");
  const invalid = sets.filter((set) => set.state !== "valid");
  return (
    <Card title="Evidence sets">
      {valid.length > 0 && (
        <Table
          name="Evidence sets"
          rows={valid}
          columns={[
            {
              name: "Task set",
              kind: "main",
              cell: (set) => <SetLink id={set.set_id}>{set.task_set_revision}</SetLink>,
            },
            { name: "Id", isMinor: true, cell: (set) => <code>{shortId(set.set_id)}</code> },
            {
              name: "Frontier",
              isMinor: true,
              cell: (set) => (set.pareto_status === "ok" ? "Known" : "Too little evidence"),
            },
            { name: "Tasks", kind: "figure", cell: (set) => count(set.tasks.length) },
            { name: "Arms", kind: "figure", cell: (set) => count(set.arms.length) },
            { name: "Records", kind: "figure", cell: (set) => count(set.record_count) },
          ]}
        />
      )}
      {invalid.map(({ label, code, artifact, detail }, place) => (
        <Callout
          key={place}
          tone="warning"
        >{`\`${label}\` is invalid and left out. ${words(code)} in \`${artifact}\`: ${detail}`}</Callout>
      ))}
    </Card>
  );
}
