import { observationsOf, summarize } from "../../report/observations";
import type { ResourceResult, ResourceStatus } from "../../report/types";
import { wasRead } from "../findings/sightings";
import { keyOf } from "./resource-versions";

export interface Difference {
  kind: "appeared" | "changed" | "resolved" | "unread" | "added" | "removed" | "status";
  address: string;
  field: string;
  before: string | null;
  after: string | null;
}

const ORDER: Difference["kind"][] = ["appeared", "changed", "resolved", "unread", "status", "added", "removed"];

function problems(resource: ResourceResult | undefined): Map<string, string> {
  return new Map((resource ? observationsOf(resource) : []).map((seen) => [seen.change?.field ?? "", summarize(seen)]));
}

function differences(address: string, from: ResourceResult | undefined, to: ResourceResult | undefined): Difference[] {
  const [before, after] = [problems(from), problems(to)];
  const found = [...new Set([...before.keys(), ...after.keys()])]
    .filter((field) => before.get(field) !== after.get(field))
    .map((field): Difference => {
      const gone = to && !wasRead(to, field) ? "unread" : "resolved";
      const kind = !before.has(field) ? "appeared" : after.has(field) ? "changed" : gone;
      return { kind, address, field, before: before.get(field) ?? null, after: after.get(field) ?? null };
    });
  if (found.length > 0 || from?.status === to?.status) return found;
  const status = (resource?: ResourceResult): ResourceStatus | null => resource?.status ?? null;
  return [
    { kind: !from ? "added" : !to ? "removed" : "status", address, field: "", before: status(from), after: status(to) },
  ];
}

export function compareResources(from: ResourceResult[], to: ResourceResult[]): Difference[] {
  const [before, after] = [from, to].map(
    (resources) => new Map(resources.map((resource) => [keyOf(resource), resource])),
  );
  return [...new Set([...before!.keys(), ...after!.keys()])]
    .flatMap((address) => differences(address, before!.get(address), after!.get(address)))
    .sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
}
