import { api } from "@/api/client";
import type { SpendSeries, Totals } from "@/api/schema";
import { Card } from "@/components/Card";
import { ColumnChart } from "@/components/charts";
import { seriesColor } from "@/components/charts/series";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Segmented } from "@/components/Segmented";
import { Select } from "@/components/Select";
import { day, DAY_MS, month, shortDay } from "@/lib/dates";
import { useFilters } from "@/lib/filters";
import { compactDollars, dollars } from "@/lib/format";
import { oneOf, useParams } from "@/lib/params";

const PERIODS = { day: "Day", week: "Week", month: "Month" };
const SPLITS = { model: "By model", project: "By project", copilot: "By client", developer: "By developer" };
const PERIOD_NAMES = { day, week: (key: string) => `Week of ${day(key)}`, month };

export function Spend({ totals }: { totals: Totals }) {
  const { params, setParams } = useParams();
  const period = oneOf(params.period ?? fittingPeriod(totals), PERIODS);
  const split = oneOf(params.split, SPLITS);
  const query = { ...useFilters().filters, period, split };
  const spend = api.useQuery("get", "/api/dashboard/spend", { params: { query } });
  return (
    <Card
      title="Spend over time"
      note={`${day(totals.first_started_at)} to ${day(totals.last_ended_at)}`}
      actions={
        <>
          <Select
            name="Split"
            options={Object.entries(SPLITS)}
            value={split}
            onChange={(split) => setParams({ split })}
          />
          <Segmented name="Period" choices={PERIODS} value={period} onChange={(period) => setParams({ period })} />
        </>
      }
    >
      <Loaded query={spend} height={230}>
        {(data) =>
          data.points.length ? (
            <Stacks {...data} />
          ) : (
            <Notice
              title="Nothing here has a price"
              advice="`session-analytics doctor` names the models that lack one."
            />
          )
        }
      </Loaded>
    </Card>
  );
}

function Stacks({ period, series, points }: SpendSeries) {
  return (
    <>
      <div className="chart">
        <ColumnChart
          name="Spend over time"
          keys={points.map((point) => point.period)}
          series={series.map(({ key }, place) => ({
            name: key,
            color: seriesColor(place),
            values: points.map((point) => point.parts_usd[key] ?? null),
          }))}
          formatKey={PERIOD_NAMES[period]}
          formatTick={period === "month" ? month : shortDay}
          formatValue={dollars}
          formatAxis={compactDollars}
          noteAt={(place) => `${dollars(points[place]?.cost_usd)} in all`}
        />
      </div>
      <ul className="legend">
        {series.map(({ key, cost_usd }, place) => (
          <li key={key}>
            <i className="swatch" style={{ background: seriesColor(place) }} /> <span className="cut">{key}</span>
            <span className="figure muted">{dollars(cost_usd)}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

/** The shortest period whose columns are still wide enough to read. */
function fittingPeriod({ first_started_at, last_ended_at }: Totals): keyof typeof PERIODS {
  const days = (Date.parse(last_ended_at ?? "") - Date.parse(first_started_at ?? "")) / DAY_MS;
  return days > 700 ? "month" : days > 100 ? "week" : "day";
}
