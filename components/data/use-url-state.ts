import { useSearchParams } from "next/navigation";
import { useCallback } from "react";
import { searchOf, type UrlChanges } from "./search-of";

/** The query string as state. Changing it does not go to the server; `replace` keeps it out of the back button's way. */
export function useUrlState(): [URLSearchParams, (changes: UrlChanges, mode?: "push" | "replace") => void] {
  const update = useCallback((changes: UrlChanges, mode: "push" | "replace" = "push") => {
    history[`${mode}State`](null, "", location.pathname + searchOf(changes, location.search));
  }, []);
  return [useSearchParams(), update];
}

/** For a list's filters: a change goes to its first page, and the back button undoes it. */
export function useFilters(): ReturnType<typeof useUrlState> {
  const [search, update] = useUrlState();
  return [search, (changes, mode) => update({ ...changes, offset: undefined }, mode)];
}
