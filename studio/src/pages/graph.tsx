import { api } from "@/api/client";
import { Loaded } from "@/components/Loaded";
import { NoSessions } from "@/components/NoSessions";
import { Page } from "@/components/Page";
import { Segmented } from "@/components/Segmented";
import { Catalogue } from "@/features/graph/Catalogue";
import { Contents } from "@/features/graph/Contents";
import { Neighborhood } from "@/features/graph/Neighborhood";
import { oneOf, useParams } from "@/lib/params";

const TABS = { neighborhood: "Neighbourhood", catalogue: "Catalogue", contents: "Contents" };

export default function Graph() {
  const { params, setParams } = useParams();
  const tab = oneOf(params.tab, TABS);
  return (
    <Page title="Graph" summary="How projects, sessions, tools and files connect.">
      <Loaded query={api.useQuery("get", "/api/graph/projects")} height={320}>
        {({ projects }) =>
          projects.length ? (
            <>
              <Segmented look="tabs" name="View" choices={TABS} value={tab} onChange={(tab) => setParams({ tab })} />
              {tab === "neighborhood" && <Neighborhood projects={projects} />}
              {tab === "catalogue" && <Catalogue projects={projects} />}
              {tab === "contents" && <Contents />}
            </>
          ) : (
            <NoSessions />
          )
        }
      </Loaded>
    </Page>
  );
}
