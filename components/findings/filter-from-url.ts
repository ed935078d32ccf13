import type { InputOf } from "@/lib/server/dispatch";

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
export type Facet = (typeof FACETS)[number];
export const SINGLES = ["state", "q", "openOn", "resolvedSince"] as const;

export type UrlFilter = Omit<InputOf<"findings">, "offset" | "limit">;

/** The server checks the values. */
export function filterFromUrl(search: URLSearchParams): UrlFilter {
  return Object.fromEntries([
    ...SINGLES.filter((name) => search.get(name)).map((name) => [name, search.get(name)]),
    ...FACETS.filter((name) => search.has(name)).map((name) => [name, search.getAll(name)]),
  ]) as UrlFilter;
}

export function offsetFromUrl(search: URLSearchParams): number {
  return Number(search.get("offset")) || 0;
}
