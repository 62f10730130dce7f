import Link from "next/link";
import type { GraphNode, GraphView } from "@/api/schema";
import { href, useParams } from "@/lib/params";
import { focusOn } from "./focus";
import { nameOfLink } from "./wording";

/** The drawing's links as lines of text, for a screen too narrow to draw them. */
export function LinkList({ nodes, relationships }: Omit<GraphView, "totals">) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  return (
    <ul className="divided narrow-only">
      {relationships.map((link, place) => (
        <li key={place}>
          <End node={byId.get(link.source)!} />
          <p className="note">{nameOfLink(link)}</p>
          <End node={byId.get(link.target)!} />
        </li>
      ))}
    </ul>
  );
}

function End({ node }: { node: GraphNode }) {
  const focus = focusOn(node, useParams().params.session);
  return <div className="cut">{focus ? <Link href={href("/graph", focus)}>{node.caption}</Link> : node.caption}</div>;
}
