import { api } from "@/api/client";
import { type Bar, BarList } from "@/components/BarList";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { useFilters } from "@/lib/filters";
import { dollars, words } from "@/lib/format";

export function CostCards() {
  const { filters, filteredHref } = useFilters();
  const cost = api.useQuery("get", "/api/dashboard/cost", { params: { query: filters } });
  return (
    <Loaded query={cost} height={240}>
      {({ by_project, by_activity, by_phase }) => (
        <div className="columns">
          <CostCard
            title="Cost by project"
            noun="projects"
            bars={by_project.map(({ project, cost_usd }) => ({
              name: project,
              value: cost_usd,
              href: filteredHref("/sessions", { project, sort: "cost_usd" }),
            }))}
          />
          <CostCard
            title="Cost by activity"
            noun="activities"
            bars={by_activity.map(({ activity, cost_usd }) => ({
              name: words(activity),
              value: cost_usd,
              href: activity === "(none)" ? undefined : filteredHref("/process", { through: activity }),
            }))}
          />
          <CostCard
            title="Cost by phase"
            noun="phases"
            bars={by_phase.map(({ phase, cost_usd }) => ({ name: words(phase), value: cost_usd }))}
          />
        </div>
      )}
    </Loaded>
  );
}

function CostCard({ title, noun, bars }: { title: string; noun: string; bars: Bar[] }) {
  return (
    <Card title={title}>
      <BarList bars={bars} noun={noun} format={dollars} />
    </Card>
  );
}
