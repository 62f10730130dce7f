import type { ReactNode } from "react";
import { messageOf } from "@/api/errors";
import type { Tone } from "./Badge";
import { Prose } from "./Prose";

export function Callout({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className={`callout ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {typeof children === "string" ? <Prose text={children} /> : children}
    </div>
  );
}

/** Why something that the reader asked for was not done. */
export function Refusal({ error }: { error: unknown }) {
  return error ? <Callout tone="bad">{messageOf(error)}</Callout> : null;
}
