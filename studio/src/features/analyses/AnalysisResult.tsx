import type { ReactNode } from "react";
import type { Analysis, Coaching, Efficiency, Tuning } from "@/api/schema";
import { Badge, type Tone } from "@/components/Badge";
import { Copyable } from "@/components/Copyable";
import { Prose } from "@/components/Prose";
import { SessionLink } from "@/components/SessionLink";
import { counted, duration, words } from "@/lib/format";

const SEVERITIES: Record<string, Tone> = { high: "bad", medium: "warning" };

interface Point {
  title: string;
  badges?: ReactNode;
  turns: number[];
  paragraphs: string[];
  paste?: { caption: string; text: string } | null;
}

export function AnalysisResult({ id, result }: { id: number; result: NonNullable<Analysis["result"]> }) {
  const points =
    "findings" in result ? ofTuning(result) : "prompts" in result ? ofCoaching(result) : ofEfficiency(result);
  return (
    <>
      <p>
        {"overall_score" in result && result.overall_score && <strong>{result.overall_score} of 5. </strong>}
        <Prose text={result.summary} />
      </p>
      {"patterns" in result && result.patterns.length > 0 && (
        <ul className="bullets">
          {result.patterns.map((pattern, place) => (
            <li key={place}>{pattern}</li>
          ))}
        </ul>
      )}
      <ul className="divided">
        {points.map(({ title, badges, turns, paragraphs, paste }, place) => (
          <li key={place} className="stack tight">
            <div className="row">
              <h3>{title}</h3> {badges}
              {turns.map((turn) => (
                <SessionLink key={turn} id={id} turn={turn}>
                  Turn {turn}
                </SessionLink>
              ))}
            </div>
            {paragraphs.map((text, place) => (
              <p key={place}>
                <Prose text={text} />
              </p>
            ))}
            {paste && <Copyable {...paste} />}
          </li>
        ))}
      </ul>
      {result.dropped_items > 0 && <p className="note">{counted(result.dropped_items, "unusable item")} left out.</p>}
    </>
  );
}

function ofTuning({ findings }: Tuning): Point[] {
  return findings.map(({ title, severity, category, evidence_turns, explanation, recommendation, config_change }) => ({
    title,
    badges: (
      <>
        <Badge tone={SEVERITIES[severity]}>{words(severity)}</Badge> <Badge>{words(category)}</Badge>
      </>
    ),
    turns: evidence_turns,
    paragraphs: [explanation, recommendation],
    paste: config_change && { caption: `For ${config_change.file}`, text: config_change.diff },
  }));
}

function ofCoaching({ prompts }: Coaching): Point[] {
  return prompts.map(({ turn, original, issue, improved }) => ({
    title: issue,
    turns: [turn],
    paragraphs: [`“${original}”`],
    paste: { caption: "Try instead", text: improved },
  }));
}

function ofEfficiency({ inefficiencies }: Efficiency): Point[] {
  return inefficiencies.map(({ title, lever, evidence_turns, wasted_turns, wasted_seconds, starter }) => {
    const waste = [wasted_turns && counted(wasted_turns, "turn"), wasted_seconds && duration(wasted_seconds)].filter(
      Boolean,
    );
    return {
      title,
      badges: <Badge>{words(lever)}</Badge>,
      turns: evidence_turns,
      paragraphs: waste.length ? [`By the judge's estimate, it wasted ${waste.join(" and ")}.`] : [],
      paste: starter && { caption: `For ${starter.file}`, text: starter.content },
    };
  });
}
