import type { Tone } from "./Badge";

/** Pictures a share that is also written out beside it. */
export function Meter({ share, tone = "accent" }: { share: number; tone?: Tone }) {
  return (
    <span className={`meter ${tone}`} aria-hidden>
      {share > 0 && <span style={{ width: `${Math.min(share, 1) * 100}%` }} />}
    </span>
  );
}
