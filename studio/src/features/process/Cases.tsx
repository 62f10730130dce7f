import Link from "next/link";
import type { ReactNode } from "react";
import { api } from "@/api/client";
import type { RuleResult } from "@/api/schema";
import { Dialog } from "@/components/Dialog";
import { Loaded } from "@/components/Loaded";
import { Notice } from "@/components/Notice";
import { Pager, usePage } from "@/components/Pager";
import { SessionLink } from "@/components/SessionLink";
import { Steps } from "@/components/Steps";
import { day } from "@/lib/dates";
import { useFilters } from "@/lib/filters";
import { dollars, duration } from "@/lib/format";
import { useParams } from "@/lib/params";

const NO_CHOICE = { through: null, variant: null, loop: null, violating: null };
const OPENINGS = { through: "Cases through", variant: "Cases that went", loop: "Cases with the loop" };

export function CasesLink({
  children,
  ...choice
}: { children: ReactNode } & Partial<Record<keyof typeof NO_CHOICE, string>>) {
  return (
    <Link href={useParams().hrefWith({ ...NO_CHOICE, ...choice })} scroll={false} replace>
      {children}
    </Link>
  );
}

/** The cases behind whichever part of the process the address names. */
export function Cases({ rules }: { rules: RuleResult[] }) {
  const { params, setParams } = useParams();
  const { through, variant, loop, violating, model } = params;
  const chosen = Object.entries(OPENINGS).find(([key]) => params[key]);
  const title = chosen
    ? `${chosen[1]} ${params[chosen[0]]!.replaceAll(",", " › ")}`
    : violating && `Cases that broke: ${rules.find(({ rule }) => rule === violating)?.title ?? violating}`;
  if (!title) return null;
  return (
    <Dialog title={title} look="drawer" onClose={() => setParams(NO_CHOICE)}>
      <CaseList choice={{ through, variant, loop, violating, model }} />
    </Dialog>
  );
}

function CaseList({ choice }: { choice: Record<string, string | undefined> }) {
  const query = { ...useFilters().filters, ...usePage(), ...choice };
  return (
    <Loaded query={api.useQuery("get", "/api/process/cases", { params: { query } })} height={400}>
      {({ cases, total }) =>
        total ? (
          <>
            <ul className="divided">
              {cases.map((each) => (
                <li key={`${each.session_id} ${each.sequence_num}`} className="stack tight">
                  <p className="cut">
                    <SessionLink id={each.session_id} turn={each.evidence_num} title={each.prompt} />
                  </p>
                  <Steps steps={each.activities} />
                  <p className="note">
                    {[dollars(each.cost_usd), duration(each.duration_seconds), each.project, day(each.started_at)]
                      .filter(Boolean)
                      .join(" · ")}
                  </p>
                </li>
              ))}
            </ul>
            <Pager total={total} noun="cases" />
          </>
        ) : (
          <Notice title="No case matches" advice="Close this list and choose another part of the process." />
        )
      }
    </Loaded>
  );
}
