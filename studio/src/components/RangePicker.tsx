import { useState } from "react";
import { useParams } from "@/lib/params";
import { DayInput } from "./DayInput";
import { Select } from "./Select";

const CUSTOM = "custom";
// `6d` is six days ago, and today is the seventh.
const RANGES = [
  ["today", "Today"],
  ["6d", "Last 7 days"],
  ["29d", "Last 30 days"],
  ["89d", "Last 90 days"],
  [CUSTOM, "Between dates"],
] as const;

export function RangePicker() {
  const { params, setParams } = useParams();
  const { since, until } = params;
  const [wantsDates, setWantsDates] = useState(false);
  const hasDates = wantsDates || Boolean(until) || /^\d{4}-\d\d-\d\d$/.test(since ?? "");
  function choose(range: string) {
    setWantsDates(range === CUSTOM);
    setParams({ since: range === CUSTOM ? null : range, until: null });
  }
  return (
    <>
      <Select name="Range" blank="All history" options={RANGES} value={hasDates ? CUSTOM : since} onChange={choose} />
      {hasDates && (
        <>
          <DayInput name="First day" value={since} onChange={(day) => setParams({ since: day })} />
          <DayInput name="Last day" value={until} onChange={(day) => setParams({ until: day })} />
        </>
      )}
    </>
  );
}
