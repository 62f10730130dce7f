import type { ReactNode } from "react";
import type { SubagentView, TurnView } from "@/api/schema";
import { counted, dollars } from "@/lib/format";

interface Props {
  turn: TurnView;
  previous: TurnView | undefined;
  subagents: SubagentView[];
  children: ReactNode;
}

/** Sets a subagent's turn in from the main agent's, under a heading where its turns begin. */
export function Nesting({ turn, previous, subagents, children }: Props) {
  if (turn.agent_id === null) return children;
  const agent = subagents.find(({ agent_id }) => agent_id === turn.agent_id);
  return (
    <div className="nested">
      {previous?.agent_id !== turn.agent_id && (
        <p>
          <strong>Subagent {agent?.agent_type}</strong>{" "}
          {agent && (
            <span className="note">
              {counted(agent.turn_count, "turn")} · {dollars(agent.cost_usd)}
            </span>
          )}
        </p>
      )}
      {children}
    </div>
  );
}
