import { type GroupNode, worstFirst } from "../../report/tree";
import { chunks } from "../db/chunks";
import { matchingAll } from "../db/search";
import { db } from "../runtime";
import { addCounts, noCounts } from "../scans/resource-versions";
import { isEmpty, onlyWanted, type TreeFilter } from "./filter";
import { inTree, nodesOfStacks, type StackIds } from "./stack-nodes";

/** Counting a search's matches reads every resource of a stack, so a very broad one stops after this many. */
const STACKS_SEARCHED = 20;
const UNREAD = ["failed", "never"];

interface Parts {
  parts: Pick<GroupNode, "path" | "counts" | "failed">[];
  partial?: string;
}

/** The database adds up the stacks that were read; only the others need a look each. */
async function current(stackId: StackIds, filter: TreeFilter): Promise<Parts> {
  const sums = await db().tally.groupBy({
    by: ["account"],
    where: { stackId, stack: { ...inTree(filter), health: { notIn: UNREAD } } },
    _sum: { drift: true, missing: true, orphaned: true, unmanaged: true, unchecked: true, adopted: true, inSync: true },
  });
  const read = sums
    .map(({ account, _sum: { inSync, ...rest } }) => ({
      path: { account },
      failed: 0,
      counts: onlyWanted({ ...rest, "in-sync": inSync } as GroupNode["counts"], filter),
    }))
    .filter(({ counts }) => !isEmpty(counts));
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

export async function accountNodes(
  id: StackIds,
  filter: TreeFilter,
): Promise<{ nodes: GroupNode[]; partial?: string }> {
  const { parts, partial }: Parts = filter.scan
    ? { parts: await nodesOfStacks({ id }, undefined, filter) }
    : await (filter.q ? searched : current)(id, filter);
  const named = await db().account.findMany({ select: { cloudId: true, name: true } });
  const names = new Map(named.map(({ cloudId, name }) => [cloudId, name]));
  const nodes = new Map<string, GroupNode>();
  for (const { path, counts, failed } of parts) {
    const account = path.account!;
    const node = nodes.get(account) ?? {
      level: "account",
      path: { account },
      label: names.get(account) ?? (account || "No account"),
      counts: noCounts(),
      failed: 0,
    };
    addCounts(node.counts, counts);
    node.failed += failed;
    nodes.set(account, node);
  }
  return { nodes: [...nodes.values()].sort(worstFirst), partial };
}
