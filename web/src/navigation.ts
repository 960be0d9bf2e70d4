import { useMemo } from "react";
import { useLocation } from "wouter";
// The router's own useSearch decodes once too often for a value that is itself a URL.
import { useSearch } from "wouter/use-browser-location";

/** Null, undefined or "" leaves the parameter out. */
export type Params = Record<string, string | number | null | undefined>;

/** A link within the console, such as `hrefOf("/", { dataset })`. */
export function hrefOf(path: string, params: Params, kept = ""): string {
  const search = new URLSearchParams(kept);
  for (const [name, value] of Object.entries(params)) {
    if (value === null || value === undefined || value === "") search.delete(name);
    else search.set(name, String(value));
  }
  return search.size > 0 ? `${path}?${search}` : path;
}

/** `a` and `b` each name a version (`v12`), a run, an experiment or the baseline. */
export function verdictHref(sides: { a: string; b: string; dataset?: string }): string {
  return hrefOf("/experiments/compare", sides);
}

interface UrlState {
  params: URLSearchParams;
  /** This page, with some parameters changed. */
  hrefWith(changes: Params): string;
  /** Back undoes it, unless `replace` is set, as it should be for typing. */
  update(changes: Params, options?: { replace?: boolean }): void;
}

/** Whatever decides what a page shows lives in its URL. */
export function useUrlState(): UrlState {
  const [path, navigate] = useLocation();
  const search = useSearch();
  return useMemo(
    () => ({
      params: new URLSearchParams(search),
      hrefWith: (changes) => hrefOf(path, changes, search),
      update: (changes, options) => navigate(hrefOf(path, changes, location.search), options),
    }),
    [path, search, navigate],
  );
}

/** A parameter that holds one of `choices`; anything else reads as the first. */
export function useUrlChoice<Choice extends string>(
  name: string,
  choices: readonly [Choice, ...Choice[]],
): [Choice, (choice: Choice) => void] {
  const { params, update } = useUrlState();
  const [usual] = choices;
  const chosen = choices.find((choice) => choice === params.get(name)) ?? usual;
  return [chosen, (choice) => update({ [name]: choice === usual ? null : choice })];
}
