/** The client's types leave out a field that is always null, so answers that have one are named from the client. */

import type { MethodResponse } from "openapi-react-query";
import type { api } from "./client";

export type AlertReport = MethodResponse<typeof api, "get", "/api/team/alerts">;
export type BuildRun = MethodResponse<typeof api, "get", "/api/runs">["runs"][number];
