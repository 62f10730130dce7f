import type { BuildRun } from "@/api/answers";
import { Badge } from "@/components/Badge";
import { Card } from "@/components/Card";
import { Facts } from "@/components/Facts";
import { Stat, Stats } from "@/components/Stats";
import { count, dollars, duration, UNKNOWN, words } from "@/lib/format";

export function RunStats({ run: { cost, caps, phases, elapsed_sec, verifiers } }: { run: BuildRun }) {
  const estimate = cost.estimated_usd ? `+ ${dollars(cost.estimated_usd)} estimated; ` : "";
  const { results } = verifiers;
  return (
    <Stats>
      <Stat name="Metered cost" value={dollars(cost.metered_usd)} note={estimate + capOf(caps.cost_usd, dollars)} />
      <Stat name="Clock" value={duration(elapsed_sec)} note={capOf(caps.wall_clock_sec, duration)} />
      <Stat name="Phases done" value={`${phases.done} of ${count(phases.planned)}`} note={capOf(caps.phases, count)} />
      <Stat
        name="Verifiers green"
        value={results ? `${results.green} of ${results.total}` : UNKNOWN}
        note={!results && "no results recorded"}
      />
    </Stats>
  );
}

export function RunFacts({ run }: { run: BuildRun }) {
  const { reason, detail } = run.disposition;
  return (
    <Card title="About this run">
      <Facts
        facts={{
          "Why it stopped": reason && [words(reason), detail].filter(Boolean).join(": "),
          Branch: run.branch && [run.branch, run.base_ref].filter(Boolean).join(" from "),
          "Pull request": <PullRequest {...run.pr} />,
          Profile: run.profile,
          Escalations: run.escalations,
          Verifiers: run.verifiers.results && (
            <span className="row">
              {run.verifiers.results.frs.map(({ fr, green }) => (
                <Badge key={fr} tone={green ? "good" : "bad"}>{`${fr} ${green ? "green" : "red"}`}</Badge>
              ))}
            </span>
          ),
          Ledger: run.ledger,
        }}
      />
    </Card>
  );
}

function PullRequest({ number, url }: BuildRun["pr"]) {
  const name = number === null ? (url ?? "None") : `#${number}`;
  // A ledger is a file that anything may have written.
  return url && /^https?:\/\//.test(url) ? (
    <a href={url} target="_blank" rel="noreferrer">
      {name}
    </a>
  ) : (
    name
  );
}

function capOf(cap: number | null, format: (value: number) => string): string {
  return cap === null ? "no cap" : `cap ${format(cap)}`;
}
