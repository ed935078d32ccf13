import type { FindingMark } from "../../report/digest";
import {
  type GroupNode,
  type ResourceNode,
  resourceNode,
  type TreeNode,
  type TreePath,
  worstFirst,
} from "../../report/tree";
import { RESOURCE_STATUSES, type ResourceResult } from "../../report/types";
import type { Page } from "../access/operation";
import type { Stack } from "../db/client";
import { FINDING_STATUSES } from "../findings/filter";
import { findingsByAddress, markOf, marksInScan } from "../findings/marks";
import { db } from "../runtime";
import { asOf, noCounts, resultOf } from "../scans/resource-versions";
import { addCounted, asksForFindings, shownCounts, shownStatus, type TreeFilter } from "./filter";
import { type Branch, countVersions, listVersions, worstBy } from "./versions";

function isWanted(mark: FindingMark, resource: ResourceResult, { severity, cause }: TreeFilter): boolean {
  const change = resource.changes.find(({ field }) => field === mark.field);
  return (
    (!severity?.length || severity.includes(mark.severity)) &&
    // A finding on a resource that could not be read has no change here; the query has matched its cause.
    (!cause?.length || (change ? cause.includes(change.cause) : resource.status === "unchecked"))
  );
}

/** The findings table knows only today's severities and causes, so an earlier scan's are read from its results. */
export async function withKeysOfScan(filter: TreeFilter): Promise<TreeFilter> {
  const { scan } = filter;
  if (!scan || !asksForFindings(filter)) return filter;
  const versions = await db().resourceVersion.findMany({
    where: { ...asOf(scan), status: { in: [...FINDING_STATUSES] } },
    select: { key: true, result: true },
  });
  const findings = await findingsByAddress(
    scan.stackId,
    versions.map(({ key }) => key),
  );
  const wanted = versions.filter((version) => {
    const resource = resultOf(version);
    return marksInScan(resource, scan.id, findings.get(version.key)).some((mark) => isWanted(mark, resource, filter));
  });
  return { ...filter, keys: wanted.map(({ key }) => key) };
}

async function resourceNodes(
  stackId: string,
  parent: TreePath,
  versions: { key: string; result: string }[],
  failed: boolean,
  filter: TreeFilter,
): Promise<ResourceNode[]> {
  const findings = await findingsByAddress(
    stackId,
    versions.map(({ key }) => key),
  );
  return versions.map((version) => {
    const [resource, rows = []] = [resultOf(version), findings.get(version.key)];
    const all = filter.scan
      ? marksInScan(resource, filter.scan.id, rows)
      : rows.filter(({ state }) => state !== "resolved").map(markOf);
    const marks = all.filter((mark) => isWanted(mark, resource, filter));
    const node = resourceNode(resource, parent, version.key, marks);
    return {
      ...node,
      status: shownStatus(resource.status, failed, filter)!,
      inPart: node.inPart && !failed,
      fields: node.fields.filter((field) => !asksForFindings(filter) || marks.some((mark) => mark.field === field)),
    };
  });
}

/** A stack's modules and then its root's resources, or one module's resources. */
export async function nodesInStack(
  stack: Stack,
  parent: TreePath,
  filter: TreeFilter,
  { offset, limit }: { offset: number; limit: number },
): Promise<Page<TreeNode>> {
  const failed = !filter.scan && stack.health === "failed";
  const branch: Branch = {
    stackIds: [stack.id],
    account: parent.account,
    module: parent.module,
    statuses: RESOURCE_STATUSES.filter((status) => shownStatus(status, failed, filter)),
  };
  const own = parent.module ?? "";
  const worst = parent.module === undefined ? await worstBy("module", branch, filter) : undefined;
  const modules = new Map<string, GroupNode>();
  let resources = 0;
  for (const { module, status, count, inPart } of await countVersions(["module"], branch, filter)) {
    if (module === own) {
      resources += count;
      continue;
    }
    const node = modules.get(module) ?? {
      level: "module",
      path: { ...parent, module },
      label: module,
      counts: noCounts(),
      inPart: 0,
      failed: 0,
      worst: worst?.get(module),
    };
    addCounted(node, shownCounts({ counts: { [status]: count }, inPart }, failed, filter));
    modules.set(module, node);
  }

  const shown = [...modules.values()].sort(worstFirst).slice(offset, offset + limit);
  const page = { offset: Math.max(0, offset - modules.size), limit: limit - shown.length };
  const versions = await listVersions({ ...branch, module: own }, filter, page);
  return {
    items: [...shown, ...(await resourceNodes(stack.id, parent, versions, failed, filter))],
    total: modules.size + resources,
  };
}
