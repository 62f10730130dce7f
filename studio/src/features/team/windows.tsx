import type { TeamWindows, WindowFigures } from "@/api/schema";
import { Cost } from "@/components/Cost";
import type { Column } from "@/components/Table";
import { counted } from "@/lib/format";

export const WINDOWS = [
  { key: "today", name: "Today (UTC)" },
  { key: "7d", name: "7 days" },
  { key: "30d", name: "30 days" },
] as const;

export function WindowCost({ cost_usd, priced_turns, priceable_turns }: Omit<WindowFigures, "sessions" | "turns">) {
  return <Cost usd={cost_usd} unpriced={priceable_turns - priced_turns} />;
}

export function windowColumns<Row extends { windows: TeamWindows }>(): Column<Row>[] {
  return WINDOWS.map(({ key, name }) => ({
    name,
    kind: "figure",
    isMinor: key === "7d",
    cell: ({ windows }) => (
      <>
        <WindowCost {...windows[key]} />
        <p className="note">{counted(windows[key].sessions, "session")}</p>
      </>
    ),
  }));
}
