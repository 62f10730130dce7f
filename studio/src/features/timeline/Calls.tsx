import { ChevronRight } from "lucide-react";
import type { CallView } from "@/api/schema";
import { Badge } from "@/components/Badge";
import { count, pathTail, words } from "@/lib/format";

interface Props {
  calls: CallView[];
  isOpen: boolean;
  onToggle: (isOpen: boolean) => void;
}

/** A turn's tool calls, folded to one line. */
export function Calls({ calls, isOpen, onToggle }: Props) {
  const failed = calls.filter((call) => call.is_error);
  return (
    <details className="calls" open={isOpen} onToggle={({ currentTarget }) => onToggle(currentTarget.open)}>
      <summary>
        <ChevronRight />
        {calls.length > 1 && <Badge>{calls.length} calls</Badge>}
        <span className="cut">{calls.map(inBrief).join(", ")}</span>
        {failed.length > 0 && (
          <Badge tone="bad">{failed.length > 1 ? `${failed.length} failed` : failureOf(failed[0]!)}</Badge>
        )}
      </summary>
      {isOpen && (
        <ul>
          {calls.map((call, place) => (
            <Call key={place} call={call} />
          ))}
        </ul>
      )}
    </details>
  );
}

function Call({ call }: { call: CallView }) {
  const facts = [
    words(call.activity),
    `${count(call.input_length)} characters in`,
    call.output_length === null ? "no result recorded" : `${count(call.output_length)} out`,
    call.exit_code !== null && `exit code ${call.exit_code}`,
  ];
  return (
    <li>
      <p>
        <strong>{call.tool_name_raw}</strong> {call.command_head && <code>{call.command_head}</code>}{" "}
        {call.file_path && <code>{call.file_path}</code>} {call.is_error && <Badge tone="bad">{failureOf(call)}</Badge>}
      </p>
      <p className="note">{facts.filter(Boolean).join(" · ")}</p>
      {call.refusal_text && <p className="verbatim">Refused with: {call.refusal_text}</p>}
      {call.input_preview && <pre>{call.input_preview}</pre>}
      {call.output_preview && <pre className="muted">{call.output_preview}</pre>}
    </li>
  );
}

function inBrief({ tool_name_raw, command_head, file_path }: CallView): string {
  return `${tool_name_raw} ${command_head ?? (file_path ? pathTail(file_path, 2) : "")}`.trim();
}

function failureOf(call: CallView): string {
  return words(call.error_class ?? "failed");
}
