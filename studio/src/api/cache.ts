import { keepPreviousData, MutationCache, QueryClient } from "@tanstack/react-query";

export const REFRESH_MS = 15_000;

export const cache: QueryClient = new QueryClient({
  // What a person enters shows in several places, so every change refreshes what is on screen.
  mutationCache: new MutationCache({ onSuccess: () => cache.invalidateQueries() }),
  defaultOptions: {
    // The server is on this machine, so it answers while the browser is offline.
    queries: {
      networkMode: "always",
      refetchInterval: REFRESH_MS,
      staleTime: REFRESH_MS / 3,
      retry: false,
      placeholderData: keepPreviousData,
    },
    mutations: { networkMode: "always" },
  },
});
