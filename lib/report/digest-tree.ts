import { groupBy } from "../base/maps";
import { addressOf, type Digest, type DigestResource, type DigestStack, marksOf } from "./digest";
import { isInSyncInPart } from "./in-part";
import { summarize } from "./summary";
import { type GroupNode, isResolved, resourceNode, type TreeNode, type TreePath, worstFirst, worstOpen } from "./tree";

export interface Placed {
  /** A stack's id here is its position in the digest. */
  path: Required<Pick<TreePath, "account" | "stackId" | "key">> & TreePath;
  labels: Record<GroupNode["level"], string | undefined>;
  stack: DigestStack;
  /** The resource as each scan that last saw some of its findings did. */
  parts: [DigestResource, ...DigestResource[]];
}

export function placeResources(digest: Digest): Placed[] {
  const placed = new Map<string, Placed>();
  for (const [index, stack] of digest.stacks.entries()) {
    for (const resource of stack.resources) {
      const { account = "", module } = resource;
      const key = addressOf(resource);
      const known = placed.get(`${index} ${key}`);
      if (known) {
        known.parts.push(resource);
        continue;
      }
      const unplaced = stack.kind === "pipeline" ? "Repository" : "No account";
      placed.set(`${index} ${key}`, {
        path: { account, stackId: String(index), module, key },
        labels: { account: digest.accounts?.[account] ?? (account || unplaced), stack: stack.name, module },
        stack,
        parts: [resource],
      });
    }
  }
  return [...placed.values()];
}

function groups(placed: Placed[], level: GroupNode["level"], part: keyof TreePath, parent: TreePath): GroupNode[] {
  const nodes = [...groupBy(placed, ({ path }) => path[part])].flatMap(([value, members]): GroupNode | [] => {
    if (value === undefined) return [];
    return {
      level,
      path: { ...parent, [part]: value },
      label: members[0]!.labels[level] ?? value,
      kind: level === "stack" ? members[0]!.stack.kind : undefined,
      counts: summarize(members.flatMap(({ parts }) => (isResolved(parts.flatMap(marksOf)) ? [] : parts[0]))).summary,
      inPart: members.filter(({ parts }) => isInSyncInPart(parts[0])).length,
      failed: 0,
      worst: worstOpen(members.flatMap(({ parts }) => parts.flatMap(marksOf))),
    };
  });
  return nodes.sort(worstFirst);
}

export function childrenOf(all: Placed[], parent: TreePath): TreeNode[] {
  const inside = all.filter(({ path }) =>
    Object.entries(parent).every(([part, value]) => path[part as keyof TreePath] === value),
  );
  if (parent.account === undefined) return groups(inside, "account", "account", parent);
  if (parent.stackId === undefined) return groups(inside, "stack", "stackId", parent);
  const resources = inside
    .filter(({ path }) => path.module === parent.module)
    .map(({ path, parts }) => {
      const whole = { ...parts[0], changes: parts.flatMap(({ changes }) => changes) };
      return resourceNode(whole, parent, path.key, parts.flatMap(marksOf));
    });
  return [...(parent.module === undefined ? groups(inside, "module", "module", parent) : []), ...resources];
}
