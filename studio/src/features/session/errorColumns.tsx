import type { ErrorView } from "@/api/schema";
import { SessionLink } from "@/components/SessionLink";
import type { Column } from "@/components/Table";
import { pathTail, words } from "@/lib/format";

export function errorColumns<Row extends ErrorView>(sessionOf: (error: Row) => number): Column<Row>[] {
  return [
    {
      name: "Error",
      cell: (error) => (
        <SessionLink id={sessionOf(error)} turn={error.sequence_num}>
          {words(error.error_type ?? "unclassified")}
        </SessionLink>
      ),
    },
    { name: "Tool", isMinor: true, cell: (error) => error.tool_name },
    {
      name: "Command or file",
      kind: "main",
      cell: ({ message }) => message && <code title={message}>{pathTail(message)}</code>,
    },
  ];
}
