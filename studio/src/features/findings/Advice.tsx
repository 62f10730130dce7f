import type { Finding } from "@/api/schema";
import { Copyable } from "@/components/Copyable";
import { Prose } from "@/components/Prose";

export function Advice({ finding }: { finding: Finding }) {
  return (
    <>
      <p>
        <Prose text={finding.suggestion} />
      </p>
      {finding.paste && <Copyable text={finding.paste} caption={finding.paste_into && `For ${finding.paste_into}`} />}
    </>
  );
}
