import { useEffect, useState } from "react";
import { age, moment } from "@/lib/dates";
import { UNKNOWN } from "@/lib/format";

const TICK_MS = 15_000;

export function Ago({ instant }: { instant: string | null | undefined }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  if (!instant) return UNKNOWN;
  return (
    <time dateTime={instant} title={moment(instant)}>
      {age(instant, now)}
    </time>
  );
}
