import Link from "next/link";
import type { AskAnswer, AskResult, AskStep } from "@/api/schema";
import { Callout } from "@/components/Callout";
import { Card } from "@/components/Card";
import { Markdown } from "@/components/Markdown";
import { Prose } from "@/components/Prose";
import { SessionLink } from "@/components/SessionLink";
import { counted, duration } from "@/lib/format";
import type { Exchange } from "./conversation";

export function ExchangeCard({ question, events, state }: Exchange) {
  const steps = events.filter((each) => each.event === "step");
  const results = events.filter((each) => each.event === "result");
  const answer = events.find((each) => each.event === "answer");
  const failure = events.find((each) => each.event === "error");
  return (
    <Card title={question}>
      {steps.map((step) => (
        <Lookup key={step.n} step={step} result={results.find(({ n }) => n === step.n)} />
      ))}
      <div className="stack" aria-live="polite">
        {answer && <Answer {...answer} />}
        {failure && (
          <Callout tone={failure.prerequisite ? "warning" : "bad"}>
            <p>
              <Prose text={failure.error} />{" "}
              {failure.prerequisite === "judge" && <Link href="/settings?section=judge">Open Settings</Link>}
            </p>
          </Callout>
        )}
        {!answer && !failure && (
          <p className="muted">{state === "running" ? "Waiting for the model…" : "Stopped before an answer."}</p>
        )}
      </div>
    </Card>
  );
}

function Lookup({ step, result }: { step: AskStep; result?: AskResult }) {
  return (
    <details>
      <summary className="note">
        <code>{step.tool}</code> {result ? (result.error ?? result.summary) : "Looking…"}
      </summary>
      <div className="stack tight">
        <p className="note">
          {step.why} <code>{JSON.stringify(step.args)}</code>
        </p>
        {result && <pre className="excerpt">{result.result_text}</pre>}
        {result?.truncated && (
          <p className="note">The model saw only this much of {counted(result.chars, "character")}.</p>
        )}
      </div>
    </details>
  );
}

function Answer({ markdown, sessions, unverified, steps, seconds }: AskAnswer) {
  return (
    <>
      <Markdown text={markdown} />
      {unverified.length > 0 && (
        <Callout tone="warning">
          Unverified: no lookup returned session {unverified.join(", ")}, though the answer cites it.
        </Callout>
      )}
      <div className="row note">
        {counted(steps, "lookup")} in {duration(seconds)}
        {sessions.map((id) => (
          <SessionLink key={id} id={id} />
        ))}
      </div>
    </>
  );
}
