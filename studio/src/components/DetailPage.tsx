import type { ReactNode } from "react";
import { ApiError } from "@/api/errors";
import { Failure } from "./Failure";
import { hasFailed, Loading, type Query } from "./Loaded";
import { Page } from "./Page";

interface Props<Data> {
  subject: string;
  parent: { name: string; href: string };
  query: Query<Data>;
  children: (data: Data) => ReactNode;
}

/** A page about one thing, which may not exist. */
export function DetailPage<Data>({ subject, parent, query, children }: Props<Data>) {
  if (!hasFailed(query) && query.data !== undefined) return children(query.data);
  const isUnknown = query.error instanceof ApiError && query.error.status === 404;
  return (
    <Page title={isUnknown ? `${subject} not found` : subject} parent={parent}>
      {query.error ? <Failure error={query.error} /> : <Loading height={320} />}
    </Page>
  );
}
