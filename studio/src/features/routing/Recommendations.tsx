import { api } from "@/api/client";
import type { EvidenceRef, Recommendation, RoutingLabel } from "@/api/schema";
import { Badge } from "@/components/Badge";
import { Card } from "@/components/Card";
import { Facts } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { counted, decimal, dollars, signed, signedDollars, words } from "@/lib/format";
import { SetLink, shortId } from "./SetLink";

export function OwnAdvice({ id }: { id: string }) {
  const advice = api.useQuery("get", "/api/routing/evidence/{set_id}/recommendations", {
    params: { path: { set_id: id } },
  });
  return (
    <Card title="From this set's trials" note="Did a fixed profile beat the router?">
      <Loaded query={advice}>
        {({ recommendations }) => (
          <ul className="divided">
            {recommendations.map((each) => (
              <li key={each.task_id} className="stack">
                <Verdict task={each.task_id} {...each} />
                <Grounds {...each} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

export function NeighborAdvice({ id }: { id: string }) {
  const advice = api.useQuery("get", "/api/routing/evidence/{set_id}/knn", { params: { path: { set_id: id } } });
  return (
    <Card title="From similar tasks" note="What the nearest other tasks suggest">
      <Loaded query={advice}>
        {({ recommendations, reason }) =>
          recommendations.length ? (
            <ul className="divided">
              {recommendations.map((each) => (
                <li key={each.task_id} className="stack tight">
                  <Verdict task={each.task_id} {...each} />
                  {each.insufficient_reason && <p className="muted">{each.insufficient_reason}</p>}
                  <div className="row note">
                    {each.neighbors.map(({ evidence_set_id, task_id, distance, label }, place) => (
                      <SetLink key={place} id={evidence_set_id} at={{ artifact: "report", task: task_id }}>
                        <span title={`${words(label.outcome)}, in set ${shortId(evidence_set_id)}`}>
                          {task_id} at {decimal(distance)}
                        </span>
                      </SetLink>
                    ))}
                  </div>
                </li>
              ))}
            </ul>
          ) : (
            <Notice state="missing" title="Too little to compare with" advice={reason ?? undefined} />
          )
        }
      </Loaded>
    </Card>
  );
}

function Verdict({ task, outcome, suggested }: RoutingLabel & { task: string }) {
  return (
    <div className="row">
      <h3>{task}</h3>
      {suggested ? (
        <Badge tone="accent">Switch to {suggested.profile_id}</Badge>
      ) : (
        <Badge tone={outcome === "insufficient_data" ? "warning" : "plain"}>{words(outcome)}</Badge>
      )}
    </div>
  );
}

function Grounds({ actual, confidence, divergence, oracle_ceiling, evidence_refs }: Recommendation) {
  const gaps = Object.entries(divergence).map(([arm, gap]) => [
    `Against ${arm}`,
    `quality ${signed(gap.quality_delta)}, cost ${signedDollars(gap.cost_delta)}`,
  ]);
  return (
    <Facts
      facts={{
        "Routed to": [...new Set(actual.per_trial.map(({ chain }) => chain.join(" › ")))].join("; "),
        ...Object.fromEntries(gaps),
        "Best possible": `quality ${decimal(oracle_ceiling.quality)} at ${dollars(oracle_ceiling.cost)}`,
        Confidence: `${words(confidence.grade)}, from ${counted(confidence.basis.trials, "trial")}`,
        Lacking: confidence.basis.insufficiency_refs.join(", "),
        Evidence: (
          <span className="row">
            {evidence_refs.map((ref, place) => (
              <SetLink key={place} id={ref.evidence_set_id} at={{ artifact: ref.artifact, ...ref.locator }}>
                {nameOf(ref)}
              </SetLink>
            ))}
          </span>
        ),
      }}
    />
  );
}

function nameOf({ locator: { arm, record, decision } }: EvidenceRef): string {
  if (record === undefined) return arm ?? "Report";
  return decision === undefined ? `Record ${record}` : `Decision ${record}.${decision}`;
}
