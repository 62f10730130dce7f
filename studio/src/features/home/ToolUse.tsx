import type { Overview } from "@/api/schema";
import { Capped } from "@/components/Capped";
import { Card } from "@/components/Card";
import { ToolBars } from "@/features/session/ToolBars";

export function ToolUse({ overview }: { overview: Overview }) {
  return (
    <Card title="Tool use" note="Calls, and how many of them failed">
      <ToolBars tools={overview.tool_usage} />
      <Capped shown={overview.tool_usage.length} total={overview.tool_total} noun="tools in all" />
    </Card>
  );
}
