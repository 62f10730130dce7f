/** What the drawing is centred on, as the address holds it. */

import { useQuery } from "@tanstack/react-query";
import { http } from "@/api/client";
import type { GraphNode } from "@/api/schema";
import { type Changes, type Params, wholeNumber } from "@/lib/params";

export function focusOn(node: GraphNode, session?: string): Changes | undefined {
  if (node.label === "Session") return { session: Number(node.properties.session_id) };
  if (node.label === "Workspace") return { workspace: node.key_value };
  if (node.label === "FileNode") return { file: node.key_value };
  if (node.label === "Tool") return session ? { session, tool: node.key_value } : undefined;
  return { kind: node.label, field: node.key_field, key: node.key_value };
}

export function useView(focus: Params) {
  return useQuery({ queryKey: ["graph", focus], queryFn: async () => (await requestView(focus)).data! });
}

function requestView({ session, tool, file, kind, field = "", key = "", workspace = "" }: Params) {
  const id = wholeNumber(session) ?? 0;
  if (session && tool) return http.GET("/api/graph/session/{id}/tool/{tool}", { params: { path: { id, tool } } });
  if (session) return http.GET("/api/graph/session/{id}", { params: { path: { id } } });
  if (file) return http.GET("/api/graph/file", { params: { query: { path: file } } });
  if (kind)
    return http.GET("/api/graph/expand", { params: { query: { label: kind, key_field: field, key_value: key } } });
  return http.GET("/api/graph/project", { params: { query: { path: workspace } } });
}
