import { useQueries } from "@tanstack/react-query";
import { useRouter } from "next/router";
import { api } from "@/api/client";
import { wholeNumber } from "@/lib/params";

const PAGE = 100;
const PAGING = { limit: PAGE, nested: true };
const TURNS = "/api/sessions/{id}/turns";

/** Loads only the pages that hold these places of the timeline, and the turn before each. */
export function useTurns(id: number, places: number[]) {
  const offsets = [...new Set(places.flatMap((place) => [Math.max(place - 1, 0), place]).map(startOfPage))];
  const pages = useQueries({
    queries: offsets.map((offset) => ({
      ...api.queryOptions("get", TURNS, { params: { path: { id }, query: { ...PAGING, offset } } }),
      placeholderData: undefined,
    })),
  });
  return {
    turnAt: (place: number) => pages[offsets.indexOf(startOfPage(place))]?.data?.turns[place % PAGE],
    error: pages.find((page) => page.error && !page.data)?.error,
  };
}

/** The turn that the address names, as in `#turn-12`, and its place in the timeline. */
export function useLinkedTurn(id: number) {
  const turn = wholeNumber(useRouter().asPath.split("#turn-")[1]);
  const { data, error } = api.useQuery(
    "get",
    TURNS,
    { params: { path: { id }, query: { ...PAGING, limit: 1, turn } } },
    { enabled: turn !== undefined, refetchInterval: false, refetchOnWindowFocus: false, placeholderData: undefined },
  );
  return { turn, place: data?.offset, error };
}

function startOfPage(place: number): number {
  return place - (place % PAGE);
}
