import { TrendingDown, TrendingUp } from "lucide-react";
import type { Finding } from "@/api/schema";
import { Badge } from "@/components/Badge";

export function TrendBadge({ trend }: { trend: Finding["trend"] }) {
  if (trend === "unknown") return null;
  if (trend === "steady") return <Badge>Steady</Badge>;
  return trend === "rising" ? (
    <Badge tone="bad">
      <TrendingUp /> Rising
    </Badge>
  ) : (
    <Badge tone="good">
      <TrendingDown /> Falling
    </Badge>
  );
}
