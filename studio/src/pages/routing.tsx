import { api } from "@/api/client";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Gates } from "@/features/routing/Gates";
import { Sets } from "@/features/routing/Sets";

export default function Routing() {
  return (
    <Page
      title="Routing"
      summary="Whether another model would have done a task as well for less. Advice only: no routing is changed."
    >
      <Loaded query={api.useQuery("get", "/api/routing/evidence")} height={320}>
        {({ sets }) =>
          sets.length ? (
            <>
              <Gates />
              <Sets sets={sets} />
            </>
          ) : (
            <Notice
              state="missing"
              title="No evidence sets were found"
              advice="Name the folders of routing evidence in Settings, under Automation."
            />
          )
        }
      </Loaded>
    </Page>
  );
}
