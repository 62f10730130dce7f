import Link from "next/link";
import type { BuildRun } from "@/api/answers";
import { Table } from "@/components/Table";
import { moment } from "@/lib/dates";
import { count, dollars, duration, words } from "@/lib/format";
import { href } from "@/lib/params";
import { RunStatus } from "./RunStatus";

export function RunTable({ runs }: { runs: BuildRun[] }) {
  return (
    <Table
      name="Runs"
      rows={runs}
      rowKey={({ key }) => key}
      columns={[
        {
          name: "Feature",
          kind: "main",
          cell: (run) => (
            <>
              <Link href={href("/run", { id: run.key })}>{run.feature_id ?? run.key}</Link>
              <p className="note cut">{[moment(run.started_at), run.disposition.detail].filter(Boolean).join(" · ")}</p>
            </>
          ),
        },
        { name: "Status", cell: (run) => <RunStatus run={run} /> },
        { name: "Verdict", isMinor: true, cell: (run) => words(run.verdict?.verdict) },
        {
          name: "Phases",
          kind: "figure",
          isMinor: true,
          cell: ({ phases }) => `${phases.done} of ${count(phases.planned)}`,
        },
        { name: "Time", kind: "figure", isMinor: true, cell: (run) => duration(run.elapsed_sec) },
        {
          name: "Cost",
          kind: "figure",
          isMinor: true,
          cell: ({ cost }) => (
            <>
              {dollars(cost.metered_usd)}
              {cost.estimated_usd > 0 && <p className="note">+ {dollars(cost.estimated_usd)} estimated</p>}
            </>
          ),
        },
      ]}
    />
  );
}
