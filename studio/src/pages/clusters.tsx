import { api } from "@/api/client";
import { Capped } from "@/components/Capped";
import { Card } from "@/components/Card";
import { Facts } from "@/components/Facts";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Prose } from "@/components/Prose";
import { Stat, Stats } from "@/components/Stats";
import { ClusterCard } from "@/features/clusters/ClusterCard";
import { count } from "@/lib/format";

const MOST_CLUSTERS = 50;

export default function Clusters() {
  const clusters = api.useQuery("get", "/api/clusters", { params: { query: { limit: MOST_CLUSTERS } } });
  return (
    <Page title="Clusters" summary="Groups of sessions about the same thing, largest first.">
      <Loaded query={clusters} height={320}>
        {(list) => (
          <>
            <Stats>
              <Stat name="Clusters" value={count(list.cluster_count)} />
              <Stat name="Clustered sessions" value={count(list.clustered_sessions)} />
              <Stat name="Unclustered sessions" value={count(list.unclustered_sessions)} />
              <Stat
                name="Sessions compared"
                value={`${count(list.compared_sessions)} of ${count(list.graph_sessions)}`}
              />
            </Stats>
            {!list.cluster_count &&
              (list.compared_sessions ? (
                <Notice
                  title="No sessions are alike enough to group"
                  advice={list.note ?? "A lower similarity threshold in Settings makes looser groups."}
                />
              ) : (
                <Notice state="missing" title="No sessions have been compared" advice={list.note ?? undefined} />
              ))}
            {list.clusters.map((cluster) => (
              <ClusterCard key={cluster.identity} {...cluster} />
            ))}
            <Capped shown={list.clusters.length} total={list.cluster_count} noun="clusters" />
            <Card title="How to read this">
              <Facts
                facts={{
                  Basis: list.basis,
                  Membership: <Prose text={list.membership_basis} />,
                  Inventory: <Prose text={list.inventory_basis} />,
                }}
              />
              <ul className="bullets muted">
                {list.limitations.map((limitation) => (
                  <li key={limitation}>
                    <Prose text={limitation} />
                  </li>
                ))}
              </ul>
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
