import { Graph, layout } from "@dagrejs/dagre";
import type { GraphNode, GraphRelationship } from "@/api/schema";

export const NODE = { width: 324, height: 26 };
// Beside the last column, for links between nodes of one column.
export const ARC_ROOM = 100;

export interface Point {
  x: number;
  y: number;
}

/** A tree that grows rightwards from the best-connected node. Links beyond the tree's own move nothing. */
export function layOut(nodes: GraphNode[], links: GraphRelationship[]) {
  const neighbors = new Map(nodes.map(({ id }) => [id, [] as string[]]));
  for (const { source, target } of links) {
    neighbors.get(source)?.push(target);
    neighbors.get(target)?.push(source);
  }
  const degree = (id: string) => new Set(neighbors.get(id)).size;
  const isProject = ({ label }: GraphNode) => Number(label === "Workspace");
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 6, ranksep: 220, marginx: 4, marginy: 4 });
  for (const root of nodes.toSorted(
    (one, other) => degree(other.id) - degree(one.id) || isProject(other) - isProject(one),
  )) {
    if (graph.hasNode(root.id)) continue;
    graph.setNode(root.id, { ...NODE });
    const reached = [root.id];
    for (const id of reached) {
      for (const next of neighbors.get(id) ?? []) {
        if (graph.hasNode(next)) continue;
        graph.setNode(next, { ...NODE }).setEdge(id, next, {});
        reached.push(next);
      }
    }
  }
  layout(graph, { disableOptimalOrderHeuristic: true });
  const placeOf = (id: string) => graph.node(id) as Point;
  // A parent would be centred on its children, which in a long column is below the screen.
  const lift = (id: string) => {
    const children: string[] = graph.successors(id) ?? [];
    children.forEach(lift);
    if (children.length) placeOf(id).y = Math.min(...children.map((child) => placeOf(child).y));
  };
  graph.sources().forEach(lift);
  return { width: (graph.graph().width as number) + ARC_ROOM, height: graph.graph().height as number, placeOf };
}
