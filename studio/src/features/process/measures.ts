import { count, dollars, duration } from "@/lib/format";

export const MEASURES = {
  frequency: { field: "count", format: count },
  time: { field: "duration_seconds", format: duration },
  dollars: { field: "cost_usd", format: dollars },
} as const;

export type Measure = keyof typeof MEASURES;
