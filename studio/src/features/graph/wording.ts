import type { GraphNode, GraphRelationship } from "@/api/schema";
import { decimal, words } from "@/lib/format";

const KINDS: Record<string, string> = {
  Workspace: "Project",
  FileNode: "File",
  ToolInvocation: "Call",
  ErrorNode: "Error",
  Copilot: "Client",
};

export function kindOf({ label }: GraphNode): string {
  return KINDS[label] ?? label;
}

export function nameOfLink({ type, properties }: GraphRelationship): string {
  return [words(type).toLowerCase(), describe(properties).join(", ")].filter(Boolean).join(": ");
}

export function describe(properties: GraphNode["properties"]): string[] {
  return Object.entries(properties)
    .filter(([, value]) => value)
    .map(
      ([name, value]) =>
        `${words(name).toLowerCase()} ${typeof value === "number" && value % 1 ? decimal(value) : value}`,
    );
}
