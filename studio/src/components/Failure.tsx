import { ApiError, messageOf, UnreachableError } from "@/api/errors";
import { Notice } from "./Notice";

export function Failure({ error }: { error: unknown }) {
  if (error instanceof UnreachableError) {
    return <Notice state="unreachable" title="Could not load this" advice="It returns when the server does." />;
  }
  if (error instanceof ApiError && error.missing) {
    return <Notice state="missing" title={error.missing.error} advice={error.missing.guidance} />;
  }
  if (error instanceof ApiError && error.status === 404) {
    return <Notice state="not-found" title="Not found" advice={error.message} />;
  }
  return <Notice state="error" title="That did not work" advice={messageOf(error)} />;
}
