import { RESOURCE_STATUSES, type ResourceStatus } from "@/lib/report/types";
import type { InputOf } from "@/lib/server/dispatch";

/** Named as in the findings list, so that a filter carries over. */
export const TREE_FACETS = ["account", "region", "stack", "type", "cause", "severity"] as const;

export type TreeUrlFilter = Pick<InputOf<"tree">, (typeof TREE_FACETS)[number] | "q" | "managed" | "inPart"> & {
  status?: ResourceStatus[];
};

/** Only the filters that are set. The server checks the values. */
export function treeFilterFromUrl(search: URLSearchParams): TreeUrlFilter {
  const status = RESOURCE_STATUSES.filter((candidate) => search.getAll("status").includes(candidate));
  return {
    ...Object.fromEntries(TREE_FACETS.filter((name) => search.has(name)).map((name) => [name, search.getAll(name)])),
    ...(status.length > 0 && { status }),
    ...(search.get("q") && { q: search.get("q")! }),
    ...(search.has("managed") && { managed: true }),
    ...(search.has("inPart") && { inPart: true }),
  };
}
