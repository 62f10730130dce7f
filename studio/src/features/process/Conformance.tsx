import type { RuleResult } from "@/api/schema";
import { Card } from "@/components/Card";
import { Meter } from "@/components/Meter";
import { count, counted, percent } from "@/lib/format";
import { CasesLink } from "./Cases";

export function Conformance({ rules }: { rules: RuleResult[] }) {
  return (
    <Card title="Conformance" note="How often each rule was kept, where it applied">
      <ul className="stack loose">
        {rules.map(({ rule, title, cases, violations, rate }) => (
          <li key={rule} className="stack tight">
            <p className="pair">
              {title} <strong className="figure">{percent(rate)}</strong>
            </p>
            <Meter share={rate ?? 0} />
            <p className="note">
              {violations ? (
                <CasesLink violating={rule}>
                  Broken in {count(violations)} of {counted(cases, "case")}
                </CasesLink>
              ) : cases ? (
                `Kept in ${counted(cases, "case")}`
              ) : (
                "It applied to no case"
              )}
            </p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
