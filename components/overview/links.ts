/** Where each of the overview's figures leads. A test holds every figure to the list at its link. */
import type { GridRow } from "@/lib/server/overview/grid";
import { searchOf } from "../data/search-of";

const STACKS = ["terraform", "pushed"];

function ofRow({ account, isAudits }: GridRow): Record<string, string | string[]> {
  if (account) return { account };
  return { account, kind: isAudits ? "pipeline" : [...STACKS, "inventory"] };
}

export const LINKS = {
  open: "/findings",
  severity: (severity: string): string => `/findings${searchOf({ severity })}`,
  day: (openOn: string): string => `/findings${searchOf({ state: "all", openOn })}`,
  resolved: (resolvedSince: string): string => `/findings${searchOf({ state: "resolved", resolvedSince })}`,
  row: (row: GridRow): string => `/findings${searchOf(ofRow(row))}`,
  cell: ({ account }: GridRow, stack: string): string => `/findings${searchOf({ account, stack })}`,
  resources: "/drift?managed=true",
  unchecked: "/drift?managed=true&status=unchecked",
  inPart: "/drift?managed=true&inPart=true",
  stacks: `/stacks${searchOf({ kind: STACKS })}`,
  audits: "/stacks?kind=pipeline",
  inventories: "/stacks?kind=inventory",
  health: (health: string): string => `/stacks${searchOf({ health })}`,
};
