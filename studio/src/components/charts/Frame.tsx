import { CartesianGrid, Tooltip, XAxis, YAxis } from "recharts";
import type { ChartProps } from "./series";

/** What every kind of chart is given. Its rows are only places in `keys`. */
export function chartSettings({ name, keys, onPick }: ChartProps) {
  return {
    responsive: true,
    width: "100%",
    height: "100%",
    "aria-label": name,
    data: keys.map((key, place) => ({ key, place })),
    margin: { top: 8, right: 12, bottom: 0, left: 0 },
    onClick: ({ activeIndex }: { activeIndex?: unknown }) => activeIndex != null && onPick?.(Number(activeIndex)),
  } as const;
}

/** The grid, axes and tooltip. */
export function Frame(chart: ChartProps) {
  const bare = { tickLine: false, axisLine: false, tick: { fill: "var(--muted)" } };
  return (
    <>
      <CartesianGrid vertical={false} stroke="var(--line)" />
      <XAxis dataKey="key" tickFormatter={chart.formatTick ?? chart.formatKey} minTickGap={32} height={24} {...bare} />
      <YAxis tickFormatter={chart.formatAxis} width={48} niceTicks="snap125" {...bare} />
      <Tooltip
        isAnimationActive={false}
        filterNull={false}
        cursor={{ fill: "var(--hover)", stroke: "var(--line)" }}
        content={({ active, activeIndex }) => active && <Reading chart={chart} place={Number(activeIndex)} />}
      />
    </>
  );
}

function Reading({ chart, place }: { chart: ChartProps; place: number }) {
  return (
    <div className="tooltip" role="status">
      <strong>{chart.formatKey(chart.keys[place] ?? "")}</strong>
      {chart.series.map(
        ({ name, values, color }) =>
          values[place] != null && (
            <p key={name}>
              <i className="swatch" style={{ background: color }} /> <span className="cut">{name}</span>
              <span className="figure">{chart.formatValue(values[place])}</span>
            </p>
          ),
      )}
      {chart.noteAt && <p className="muted">{chart.noteAt(place)}</p>}
    </div>
  );
}
