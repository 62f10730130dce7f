import { api } from "@/api/client";
import { Callout } from "@/components/Callout";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Pager, usePage } from "@/components/Pager";
import { Stat, Stats } from "@/components/Stats";
import { RunTable } from "@/features/runs/RunTable";
import { count, words } from "@/lib/format";

export default function Runs() {
  const runs = api.useQuery("get", "/api/runs", { params: { query: usePage() } });
  return (
    <Page title="Runs" summary="Unattended builds, read from their ledgers.">
      <Loaded query={runs} height={320}>
        {({ root, runs, summary, skipped }) => (
          <>
            {skipped.map(({ ledger, reason }) => (
              <Callout key={ledger} tone="warning">{`Skipped \`${ledger}\`: ${reason}.`}</Callout>
            ))}
            {summary.total ? (
              <>
                <Stats>
                  <Stat name="Runs" value={count(summary.total)} note={`${count(summary.live)} live`} />
                  {Object.entries(summary.by_outcome).map(([outcome, runs]) => (
                    <Stat key={outcome} name={words(outcome)} value={count(runs)} />
                  ))}
                  <Stat name="Without a verdict" value={count(summary.unlabelled)} />
                </Stats>
                <Card>
                  <RunTable runs={runs} />
                  <Pager total={summary.total} noun="runs" />
                </Card>
              </>
            ) : root.is_dir ? (
              <Notice title="No runs yet" advice={`Runs appear as their ledgers are written under \`${root.path}\`.`} />
            ) : (
              <Notice
                state="missing"
                title="There is no ledger folder"
                advice={`\`${root.path}\` does not exist. Name the folder of auto-build ledgers in Settings, under Automation.`}
              />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
