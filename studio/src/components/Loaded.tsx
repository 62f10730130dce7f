import type { ReactNode } from "react";
import { UnreachableError } from "@/api/errors";
import { Failure } from "./Failure";

export interface Query<Data> {
  data: Data | undefined;
  error: unknown;
  isPlaceholderData: boolean;
}

interface Props<Data> {
  query: Query<Data>;
  /** The room to hold while loading, so that the page does not jump. */
  height?: number;
  children: (data: Data) => ReactNode;
}

/** An answer stays on screen while the server is away; the shell says that it is. */
export function hasFailed({ data, error }: Query<unknown>): boolean {
  return Boolean(error) && (data === undefined || !(error instanceof UnreachableError));
}

export function Loaded<Data>({ query, height, children }: Props<Data>) {
  if (hasFailed(query)) return <Failure error={query.error} />;
  if (query.data === undefined) return <Loading height={height} />;
  return (
    <div className="loaded" aria-busy={query.isPlaceholderData}>
      {children(query.data)}
    </div>
  );
}

export function Loading({ height = 160 }: { height?: number }) {
  return <div className="loading" style={{ height }} role="status" aria-busy aria-label="Loading" />;
}
