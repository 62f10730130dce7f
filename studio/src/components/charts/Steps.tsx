import { Area, AreaChart } from "recharts";
import { chartSettings, Frame } from "./Frame";
import type { ChartProps } from "./series";

export function Steps(chart: ChartProps) {
  return (
    <AreaChart {...chartSettings(chart)}>
      <Frame {...chart} />
      {chart.series.map(({ name, values, color }) => (
        <Area
          key={name}
          type="stepAfter"
          dataKey={(row) => values[row.place]}
          connectNulls
          stroke={color}
          strokeWidth={1.5}
          fill={color}
          fillOpacity={0.12}
          isAnimationActive={false}
        />
      ))}
    </AreaChart>
  );
}
