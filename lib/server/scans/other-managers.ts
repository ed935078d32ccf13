import type { ResourceResult } from "../../report/types";
import { UNNAMED_STACK } from "../../stack/ownership";
import type { Actor } from "../access/roles";
import { canOnStack } from "../access/scope";
import { searchText } from "../db/search";
import { db } from "../runtime";
import { resultOf } from "./resource-versions";

/** Names the other stacks whose latest scan has the same resource, as far as the actor may know them. */
export async function withOtherManagers(
  actor: Actor,
  stackId: string,
  resource: ResourceResult,
): Promise<ResourceResult> {
  const { address, crn, type, account = "", region = "" } = resource;
  if (!address || !crn) return resource;
  const versions = await db().resourceVersion.findMany({
    where: {
      ...{ toScan: null, type, region, account, stackId: { not: stackId }, stack: { kind: "terraform" } },
      status: { in: ["in-sync", "drift", "orphaned"] },
      search: { contains: searchText(crn.split(":").slice(5).join(":")) },
    },
    include: { stack: { select: { name: true, labels: true, tallies: { select: { account: true } } } } },
  });
  const names = versions
    .filter((version) => resultOf(version).crn === crn)
    .map(({ stack }) => (canOnStack(actor, "read", stack) ? stack.name : UNNAMED_STACK));
  return names.length > 0 ? { ...resource, alsoManagedBy: [...new Set(names)].sort() } : resource;
}
