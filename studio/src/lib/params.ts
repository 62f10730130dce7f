/** The page's state lives in its address, so that a link or a reload shows the same thing. */

import { useRouter } from "next/router";

export type Params = Record<string, string | undefined>;
export type Changes = Record<string, string | number | null | undefined>;

export function href(path: string, params: Changes = {}): string {
  const given = Object.entries(params).filter(([, value]) => value != null && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return query ? `${path}?${query}` : path;
}

export function useParams() {
  const router = useRouter();
  const params: Params = Object.fromEntries(
    Object.entries(router.query).map(([name, value]) => [name, (Array.isArray(value) ? value[0] : value) || undefined]),
  );
  /** This page with some changes. Any change returns a paged list to its start. */
  const hrefWith = (changes: Changes) => href(router.pathname, { ...params, offset: null, ...changes });
  function setParams(changes: Changes) {
    // The address itself is read, because `params` lags it until a change just before this one has been drawn.
    const current = Object.fromEntries(new URLSearchParams(location.search));
    void router.replace(href(router.pathname, { ...current, offset: null, ...changes }), undefined, { scroll: false });
  }
  return { params, setParams, hrefWith };
}

/** The value if it is one of the choices, else the first of them. */
export function oneOf<Choice extends string>(value: string | undefined, choices: Record<Choice, unknown>): Choice {
  return (value && Object.hasOwn(choices, value) ? value : Object.keys(choices)[0]) as Choice;
}

export function wholeNumber(value: string | undefined): number | undefined {
  return value && /^\d{1,9}$/.test(value) ? Number(value) : undefined;
}
