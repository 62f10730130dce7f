import { Check, Copy } from "lucide-react";
import { useState } from "react";

const CONFIRM_MS = 2000;

function CopyButton({ text }: { text: string }) {
  const [outcome, setOutcome] = useState<"Copied" | "Not allowed">();
  async function copy() {
    await navigator.clipboard.writeText(text).then(
      () => setOutcome("Copied"),
      () => setOutcome("Not allowed"),
    );
    setTimeout(() => setOutcome(undefined), CONFIRM_MS);
  }
  return (
    <button type="button" className="button small" onClick={copy} aria-live="polite">
      {outcome === "Copied" ? <Check /> : <Copy />} {outcome ?? "Copy"}
    </button>
  );
}

/** Text that is meant to be pasted somewhere. */
export function Copyable({ text, caption }: { text: string; caption?: string | null }) {
  return (
    <div className="copyable">
      <p className="note">{caption}</p>
      <CopyButton text={text} />
      <pre>{text}</pre>
    </div>
  );
}
