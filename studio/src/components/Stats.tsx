import type { ReactNode } from "react";

export function Stats({ children }: { children: ReactNode }) {
  return <dl className="stats">{children}</dl>;
}

export function Stat({ name, value, note }: { name: string; value: ReactNode; note?: ReactNode }) {
  return (
    <div className="stat">
      <dt>{name}</dt>
      <dd className="stat-value">{value}</dd>
      {note && <dd className="note">{note}</dd>}
    </div>
  );
}
