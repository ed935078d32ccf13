import { type Observation, observationsOf, summarize } from "../../report/observations";
import type { Report, ResourceResult } from "../../report/types";
import { isResolution, verdictOn } from "../findings/resolution";
import { identityOf } from "../findings/sightings";
import { keyOf } from "./resource-versions";

export interface Difference {
  kind: "regressed" | "appeared" | "changed" | "resolved" | "unread" | "added" | "removed" | "status";
  address: string;
  field: string;
  before: string | null;
  after: string | null;
}

const ORDER: Difference["kind"][] = [
  "regressed",
  "appeared",
  "changed",
  "resolved",
  "unread",
  "status",
  "added",
  "removed",
];

function problems(resource: ResourceResult | undefined): Map<string, Observation> {
  return new Map((resource ? observationsOf(resource) : []).map((seen) => [seen.change?.field ?? "", seen]));
}

function differences(
  address: string,
  from: ResourceResult | undefined,
  to: ResourceResult | undefined,
  reports: { sighting: Report; report: Report },
): Difference[] {
  const [earlier, now] = [problems(from), problems(to)];
  const isFixed = (was: Observation): boolean => isResolution(verdictOn(was, { ...reports, resource: to })?.outcome);
  const found = [...new Set([...earlier.keys(), ...now.keys()])].flatMap((field): Difference[] => {
    const [was, is] = [earlier.get(field), now.get(field)];
    const [before, after] = [was ? summarize(was) : null, is ? summarize(is) : null];
    const kind = !was ? "appeared" : is ? "changed" : isFixed(was) ? "resolved" : "unread";
    return before === after ? [] : [{ kind, address, field, before, after }];
  });
  if (found.length > 0 || from?.status === to?.status) return found;
  return [
    {
      kind: !from ? "added" : !to ? "removed" : "status",
      address,
      field: "",
      before: from?.status ?? null,
      after: to?.status ?? null,
    },
  ];
}

/** `resolvedBefore` holds, by `identityOf`, the findings that had been resolved at some time before `to`. */
export function compareReports(from: Report, to: Report, resolvedBefore: Set<string>): Difference[] {
  const byKey = ({ resources }: Report): Map<string, ResourceResult> =>
    new Map(resources.map((resource) => [keyOf(resource), resource]));
  const [before, after] = [byKey(from), byKey(to)];
  return [...new Set([...before.keys(), ...after.keys()])]
    .flatMap((address) => differences(address, before.get(address), after.get(address), { sighting: from, report: to }))
    .map((found): Difference =>
      found.kind === "appeared" && resolvedBefore.has(identityOf(found)) ? { ...found, kind: "regressed" } : found,
    )
    .sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}
