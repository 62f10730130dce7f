import type { Prerequisite } from "./schema";

export class ApiError extends Error {
  readonly missing?: Prerequisite;

  constructor(
    readonly status: number,
    detail: string | Prerequisite,
  ) {
    super(typeof detail === "string" ? detail : `${detail.error} ${detail.guidance}`);
    if (typeof detail !== "string") this.missing = detail;
  }
}

export class UnreachableError extends Error {
  constructor() {
    super("The server is not answering. Start it again with `session-analytics up`.");
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
