import type { FindingDetail } from "@/api/schema";
import { Card } from "@/components/Card";
import { ColumnChart } from "@/components/charts";
import { seriesColor } from "@/components/charts/series";
import { Prose } from "@/components/Prose";
import { day, shortDay } from "@/lib/dates";
import { count, percent, roundPercent } from "@/lib/format";
import { TrendBadge } from "./TrendBadge";

export function Trend({ finding: { weeks, opportunity, trend } }: { finding: FindingDetail }) {
  return (
    <Card
      title="Weekly rate"
      note={<Prose text={`Out of ${opportunity}. Weeks with none are left out.`} />}
      actions={<TrendBadge trend={trend} />}
    >
      <div className="chart">
        <ColumnChart
          name="Weekly rate"
          keys={weeks.map(({ week }) => week)}
          series={[{ name: "Rate", color: seriesColor(0), values: weeks.map(({ rate }) => rate) }]}
          formatKey={(week) => `Week of ${day(week)}`}
          formatTick={shortDay}
          formatValue={percent}
          formatAxis={roundPercent}
          noteAt={(place) => `${count(weeks[place]?.occurrences)} of ${count(weeks[place]?.opportunities)}`}
        />
      </div>
    </Card>
  );
}
