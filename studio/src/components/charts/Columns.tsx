import { Bar, BarChart } from "recharts";
import { chartSettings, Frame } from "./Frame";
import type { ChartProps } from "./series";

export function Columns(chart: ChartProps) {
  return (
    <BarChart {...chartSettings(chart)} barCategoryGap="14%" maxBarSize={48}>
      <Frame {...chart} />
      {chart.series.map(({ name, values, color }) => (
        <Bar key={name} dataKey={(row) => values[row.place]} stackId="all" fill={color} isAnimationActive={false} />
      ))}
    </BarChart>
  );
}
