import Link from "next/link";
import type { AlertReport } from "@/api/answers";
import { Card } from "@/components/Card";
import { AlertList } from "./AlertList";

export function Alerts({ report }: { report: AlertReport }) {
  const hasBudget = Object.values(report.budgets).some((budget) => budget !== null);
  return (
    <Card title="Alerts" actions={<Link href="/settings?section=team">Set limits</Link>}>
      <AlertList alerts={report.alerts} />
      {!report.alerts.length && (
        <p className="muted">
          No session is running away, and {hasBudget ? "spend is within every budget" : "no budget is set"}.
        </p>
      )}
    </Card>
  );
}
