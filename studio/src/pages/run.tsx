import { api } from "@/api/client";
import { Card } from "@/components/Card";
import { DetailPage } from "@/components/DetailPage";
import { Markdown } from "@/components/Markdown";
import { NotFound } from "@/components/NotFound";
import { Page } from "@/components/Page";
import { Events, Phases } from "@/features/runs/RunHistory";
import { RunStatus } from "@/features/runs/RunStatus";
import { RunFacts, RunStats } from "@/features/runs/RunSummary";
import { VerdictForm } from "@/features/runs/VerdictForm";
import { moment } from "@/lib/dates";
import { useParams } from "@/lib/params";

const PARENT = { name: "Runs", href: "/runs" };

export default function RunPage() {
  const { id } = useParams().params;
  return id ? <Run id={id} /> : <NotFound subject="Run" />;
}

function Run({ id }: { id: string }) {
  const query = api.useQuery("get", "/api/runs/{key}", { params: { path: { key: id } } });
  return (
    <DetailPage subject="Run" parent={PARENT} query={query}>
      {(run) => (
        <Page
          title={run.feature_id ?? run.key}
          parent={PARENT}
          summary={`Started ${moment(run.started_at)}`}
          actions={<RunStatus run={run} />}
        >
          <RunStats run={run} />
          <div className="columns">
            <RunFacts run={run} />
            <VerdictForm run={run} />
          </div>
          <Phases phases={run.phases.items} />
          {run.triage_report && (
            <Card title="Triage report">
              <Markdown text={run.triage_report} />
            </Card>
          )}
          <Events title="Policy decisions" events={run.policy_decisions} />
          <Events title="Events" events={run.events} />
        </Page>
      )}
    </DetailPage>
  );
}
