import { dollars } from "@/lib/format";

/** Dollars, starred when part of what they cover has no price. */
export function Cost({ usd, unpriced = 0 }: { usd: number | null; unpriced?: number }) {
  if (usd === null) return <span title="No price is known">{dollars(usd)}</span>;
  if (!unpriced) return dollars(usd);
  return <span title="At least this much: some of it has no price">{dollars(usd)}*</span>;
}
