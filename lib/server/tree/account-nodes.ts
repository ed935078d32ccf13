import type { GroupNode } from "../../report/tree";
import type { StackIds } from "../access/scope";
import { chunks } from "../db/chunks";
import { matchingAll } from "../db/search";
import { db } from "../runtime";
import { noCounts } from "../scans/resource-versions";
import { addCounted, fitsTallies, shownCounts, totalOf, type TreeFilter } from "./filter";
import { inTree, nodesOfStacks, UNREAD, withWorst } from "./stack-nodes";

/** Counting a search's matches reads every resource of a stack, so a very broad one stops after this many. */
const STACKS_SEARCHED = 20;

interface Parts {
  parts: Pick<GroupNode, "path" | "counts" | "inPart" | "failed" | "kind">[];
  partial?: string;
}

/** The database adds up the stacks that were read; only the others need a look each. */
async function current(stackId: StackIds, filter: TreeFilter): Promise<Parts> {
  const sums = await db().tally.groupBy({
    by: ["account"],
    where: {
      stackId,
      account: filter.account?.length ? { in: filter.account } : undefined,
      stack: { ...inTree(filter), health: { notIn: UNREAD } },
    },
    _sum: {
      drift: true,
      missing: true,
      orphaned: true,
      unmanaged: true,
      unchecked: true,
      adopted: true,
      inSync: true,
      inPart: true,
    },
  });
  const read = sums
    .map(({ account, _sum: { inSync, inPart, ...rest } }) => ({
      path: { account },
      failed: 0,
      ...shownCounts(
        { counts: { ...rest, "in-sync": inSync } as GroupNode["counts"], inPart: inPart ?? 0 },
        false,
        filter,
      ),
    }))
    .filter(({ counts }) => totalOf(counts) > 0);
  return { parts: [...read, ...(await nodesOfStacks({ id: stackId, health: { in: UNREAD } }, undefined, filter))] };
}

async function searched(stackId: StackIds, filter: TreeFilter): Promise<Parts> {
  const candidates = await db().vocabulary.findMany({
    where: { stackId, AND: matchingAll(filter.q?.replaceAll(".", " ")) },
    select: { stackId: true },
  });
  const parts: GroupNode[] = [];
  let looked = 0;
  for (const ids of chunks(candidates.map((candidate) => candidate.stackId).sort(), STACKS_SEARCHED)) {
    if (parts.length >= STACKS_SEARCHED) {
      return {
        parts,
        partial: `Matches in ${looked} of the ${candidates.length} stacks that may have some. Add a word, or open an account for all of its matches.`,
      };
    }
    parts.push(...(await nodesOfStacks({ id: { in: ids } }, undefined, filter)));
    looked += ids.length;
  }
  return { parts };
}

async function partsOf(id: StackIds, filter: TreeFilter): Promise<Parts> {
  if (fitsTallies(filter)) return current(id, filter);
  return filter.q && !filter.scan ? searched(id, filter) : { parts: await nodesOfStacks({ id }, undefined, filter) };
}

/** How many resources the tree holds under this filter. */
export async function countResources(id: StackIds, filter: TreeFilter): Promise<number> {
  return (await partsOf(id, filter)).parts.reduce((sum, { counts }) => sum + totalOf(counts), 0);
}

export async function accountNodes(
  id: StackIds,
  filter: TreeFilter,
): Promise<{ nodes: GroupNode[]; partial?: string }> {
  const { parts, partial } = await partsOf(id, filter);
  const named = await db().account.findMany({ select: { cloudId: true, name: true } });
  const names = new Map(named.map(({ cloudId, name }) => [cloudId, name]));
  const nodes = new Map<string, GroupNode>();
  for (const { path, failed, kind, ...counted } of parts) {
    const account = path.account!;
    const node = nodes.get(account) ?? {
      level: "account",
      path: { account },
      label: names.get(account) ?? (account || (kind === "pipeline" ? "Repository" : "No account")),
      counts: noCounts(),
      inPart: 0,
      failed: 0,
    };
    addCounted(node, counted);
    node.failed += failed;
    nodes.set(account, node);
  }
  // A search that stopped early has counted only some stacks.
  const stacks = { id: filter.q ? { in: parts.map(({ path }) => path.stackId!) } : id };
  return { nodes: await withWorst([...nodes.values()], "account", { stacks }, filter), partial };
}
