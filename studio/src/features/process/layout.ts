import { Graph, layout } from "@dagrejs/dagre";
import { curveBasis, line } from "d3-shape";
import type { Edge } from "@/api/schema";

export const NODE = { width: 104, height: 44 };
export const END = { width: 52, height: 26 };
const EDGE_LABEL = { width: 44, height: 14, labelpos: "c" as const };

interface Point {
  x: number;
  y: number;
}

const curve = line<Point>(
  ({ x }) => x,
  ({ y }) => y,
).curve(curveBasis);

export const isEnd = (activity: string) => activity === "start" || activity === "end";

export function layOut(edges: Edge[]) {
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 28, edgesep: 14, ranksep: 32, marginx: 8, marginy: 12 });
  // Cycles are broken in the order that nodes were added, so the start goes first to be leftmost.
  const activities = [...new Set(edges.flatMap(({ source, target }) => [source, target]))];
  activities.sort((one, other) => Number(other === "start") - Number(one === "start"));
  for (const activity of activities) graph.setNode(activity, { ...(isEnd(activity) ? END : NODE) });
  for (const { source, target } of edges) graph.setEdge(source, target, { ...EDGE_LABEL });
  layout(graph);
  return {
    width: graph.graph().width as number,
    height: graph.graph().height as number,
    nodes: activities.map((activity) => ({ activity, at: graph.node(activity) as Point })),
    links: edges.map((edge) => {
      const placed = graph.edge(edge.source, edge.target) as Point & { points: Point[] };
      return { edge, path: curve(placed.points) ?? "", at: placed };
    }),
  };
}
