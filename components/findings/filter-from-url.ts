import type { InputOf } from "@/lib/server/dispatch";
import { searchOf, type UrlChanges } from "../data/search-of";

export const FACETS = [
  "account",
  "region",
  "stack",
  "type",
  "status",
  "cause",
  "severity",
  "author",
  "assignee",
] as const;
export type FacetName = (typeof FACETS)[number];
const SINGLES = ["state", "q", "openOn", "resolvedSince"] as const;

export type UrlFilter = Omit<InputOf<"findings">, "offset" | "limit">;

/** The server checks the values. */
export function filterFromUrl(search: URLSearchParams): UrlFilter {
  return Object.fromEntries([
    ...SINGLES.filter((name) => search.get(name)).map((name) => [name, search.get(name)]),
    ...[...FACETS, "kind"].filter((name) => search.has(name)).map((name) => [name, search.getAll(name)]),
  ]) as UrlFilter;
}

/** A finding's page carries the query string of the list that it was opened from, to lead back to it. */
export function listSearchOf(search: URLSearchParams): string {
  return searchOf({ ...(filterFromUrl(search) as UrlChanges), offset: search.get("offset") ?? undefined });
}
