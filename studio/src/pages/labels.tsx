import { api } from "@/api/client";
import { Card } from "@/components/Card";
import { FilterBar } from "@/components/FilterBar";
import { Loaded } from "@/components/Loaded";
import { Page } from "@/components/Page";
import { Segmented } from "@/components/Segmented";
import { Agreement } from "@/features/labels/Agreement";
import { Correlation } from "@/features/labels/Correlation";
import { JudgeRuns } from "@/features/labels/JudgeRuns";
import { LabelBars } from "@/features/labels/LabelBars";
import { NoLabels } from "@/features/labels/NoLabels";
import { Traces } from "@/features/labels/Traces";
import { useFilters } from "@/lib/filters";
import { oneOf, useParams } from "@/lib/params";

const TABS = { traces: "Traces", correlation: "Correlation", judge: "Judge agreement" };

export default function Labels() {
  const { params, setParams } = useParams();
  const tab = oneOf(params.tab, TABS);
  const counts = api.useQuery("get", "/api/dashboard/labels", { params: { query: useFilters().filters } });
  const judgeRuns = api.useQuery("get", "/api/judge/runs", {}, { enabled: tab === "judge" });
  return (
    <Page
      title="Labels"
      summary="What a model judged about each turn, and how far to trust it."
      actions={tab !== "judge" && <FilterBar />}
    >
      <Segmented look="tabs" name="View" choices={TABS} value={tab} onChange={(tab) => setParams({ tab })} />
      {tab === "traces" && (
        <Loaded query={counts} height={320}>
          {({ labels }) =>
            labels.some(({ total }) => total) ? (
              <>
                <Card title="Labels" note="Turns where the judge found each to be true. Choose one to read them.">
                  <LabelBars labels={labels} />
                </Card>
                <Traces label={params.label ?? labels[0]!.label} />
              </>
            ) : (
              <NoLabels />
            )
          }
        </Loaded>
      )}
      {tab === "correlation" && <Correlation />}
      {tab === "judge" && (
        <Loaded query={judgeRuns}>
          {({ runs, sources }) => (
            <>
              <Agreement sources={sources} />
              <JudgeRuns runs={runs} />
            </>
          )}
        </Loaded>
      )}
    </Page>
  );
}
