import { api } from "@/api/client";
import { DetailPage } from "@/components/DetailPage";
import { NotFound } from "@/components/NotFound";
import { Page } from "@/components/Page";
import { Arms } from "@/features/routing/Arms";
import { EvidenceViewer } from "@/features/routing/EvidenceViewer";
import { NeighborAdvice, OwnAdvice } from "@/features/routing/Recommendations";
import { shortId } from "@/features/routing/SetLink";
import { counted } from "@/lib/format";
import { useParams } from "@/lib/params";

const PARENT = { name: "Routing", href: "/routing" };

export default function EvidencePage() {
  const { id } = useParams().params;
  return id ? <EvidenceSet id={id} /> : <NotFound subject="Evidence set" />;
}

function EvidenceSet({ id }: { id: string }) {
  const query = api.useQuery("get", "/api/routing/evidence/{set_id}", { params: { path: { set_id: id } } });
  return (
    <DetailPage subject="Evidence set" parent={PARENT} query={query}>
      {({ report, record_count }) => (
        <Page
          title={report.fingerprint.task_set_revision}
          parent={PARENT}
          summary={`Evidence set ${shortId(id)} · ${counted(record_count, "record")}`}
        >
          <Arms report={report} />
          <OwnAdvice id={id} />
          <NeighborAdvice id={id} />
          <EvidenceViewer id={id} report={report} />
        </Page>
      )}
    </DetailPage>
  );
}
