import Link from "next/link";
import type { AlertReport } from "@/api/answers";
import { Callout } from "@/components/Callout";
import { FirstFew } from "@/components/Capped";
import { Prose } from "@/components/Prose";
import { sessionHref } from "@/components/SessionLink";
import { words } from "@/lib/format";
import { href } from "@/lib/params";

type Alert = AlertReport["alerts"][number];

export function AlertList({ alerts }: { alerts: Alert[] }) {
  if (!alerts.length) return null;
  return (
    <div className="stack tight">
      <FirstFew items={alerts} few={3} noun="alerts">
        {(shown) =>
          shown.map((alert, place) => (
            <Callout key={place} tone={alert.level === "breach" ? "bad" : "warning"}>
              <p>
                <strong className="toned">{words(alert.level)}</strong> <Prose text={alert.message} />{" "}
                <SubjectLink alert={alert} />
              </p>
            </Callout>
          ))
        }
      </FirstFew>
    </div>
  );
}

function SubjectLink({ alert }: { alert: Alert }) {
  if (alert.kind === "budget") return null;
  const { subject } = alert;
  if ("session_id" in subject) return <Link href={sessionHref(subject.session_id)}>Open the session</Link>;
  return <Link href={href("/run", { id: subject.key })}>Open the run</Link>;
}
