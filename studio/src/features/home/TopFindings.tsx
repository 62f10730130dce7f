import Link from "next/link";
import { api } from "@/api/client";
import { Card } from "@/components/Card";
import { Loaded } from "@/components/Loaded";
import { RankedFindings } from "@/features/findings/RankedFindings";
import { useFilters } from "@/lib/filters";
import { count } from "@/lib/format";

export function TopFindings() {
  const { filters, filteredHref } = useFilters();
  const findings = api.useQuery("get", "/api/findings", { params: { query: { ...filters, limit: 3 } } });
  const total = findings.data?.total;
  return (
    <Card
      title="What to change first"
      actions={!!total && <Link href={filteredHref("/findings")}>All findings ({count(total)})</Link>}
    >
      <Loaded query={findings} height={300}>
        {(list) => <RankedFindings list={list} />}
      </Loaded>
    </Card>
  );
}
