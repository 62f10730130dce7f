import { api } from "@/api/client";
import { BarList } from "@/components/BarList";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { count } from "@/lib/format";

export function Contents() {
  return (
    <Loaded query={api.useQuery("get", "/api/graph/node-counts")}>
      {({ node_counts, relationship_counts }) => (
        <div className="columns">
          {Object.entries({ Nodes: node_counts, Relationships: relationship_counts }).map(([title, counts]) => (
            <Card key={title} title={title}>
              <BarList
                bars={Object.entries(counts).map(([name, value]) => ({ name, value }))}
                format={count}
                noun="kinds"
                few={20}
              />
            </Card>
          ))}
        </div>
      )}
    </Loaded>
  );
}
