import { useSearchParams } from "next/navigation";
import { useCallback } from "react";

export type UrlChanges = Record<string, string | string[] | undefined>;

export function searchOf(values: UrlChanges, base = ""): string {
  const search = new URLSearchParams(base);
  for (const [name, value] of Object.entries(values)) {
    search.delete(name);
    for (const item of [value ?? []].flat()) search.append(name, item);
  }
  return search.size > 0 ? `?${search}` : "";
}

/** The query string as state. Changing it does not go to the server; `replace` keeps it out of the back button's way. */
export function useUrlState(): [URLSearchParams, (changes: UrlChanges, mode?: "push" | "replace") => void] {
  const update = useCallback((changes: UrlChanges, mode: "push" | "replace" = "push") => {
    history[`${mode}State`](null, "", location.pathname + searchOf(changes, location.search));
  }, []);
  return [useSearchParams(), update];
}
