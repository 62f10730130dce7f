import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { ApiError, UnreachableError } from "./errors";
import type { paths } from "./schema";

export const http = createFetchClient<paths>();

http.use({
  async onResponse({ response }) {
    if (response.ok) return;
    const body = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
    throw new ApiError(response.status, body.detail);
  },
  onError: ({ error, request }) => (request.signal.aborted ? (error as Error) : new UnreachableError()),
});

export const api = createQueryClient(http);
