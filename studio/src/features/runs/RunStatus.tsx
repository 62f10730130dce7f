import type { BuildRun } from "@/api/answers";
import { Badge } from "@/components/Badge";
import { words } from "@/lib/format";

export function RunStatus({ run }: { run: BuildRun }) {
  if (!run.concluded) {
    return (
      <Badge
        tone={run.live ? "accent" : "warning"}
      >{`${words(run.status ?? "unknown")}, ${run.live ? "live" : "quiet"}`}</Badge>
    );
  }
  return (
    <Badge tone={run.disposition.reason ? "warning" : run.outcome === "landed" ? "good" : "plain"}>
      {words(run.outcome ?? run.status)}
    </Badge>
  );
}
