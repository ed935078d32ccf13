import type { FindingMark } from "@/lib/report/digest";
import type { TreeNode, TreePath } from "@/lib/report/tree";

export interface NodePage {
  items: TreeNode[];
  total: number;
  /** Why the nodes are not all that match. */
  partial?: string;
}

export interface Selection extends TreePath {
  field?: string;
}

export type Row = { id: string; depth: number; parentId?: string } & (
  | { kind: "node"; node: TreeNode; expanded?: boolean; position: number; siblings: number }
  | { kind: "field"; path: TreePath; field: string; mark?: FindingMark }
  | { kind: "more"; remaining: number; pages: number }
  | { kind: "loading" }
);

export const TREE_PAGE = 100;
/** How many siblings with something wrong open by themselves. Each costs a request. */
const OPENED_UNASKED = 4;

export function idOf({ account, stackId, module, key, field }: Selection): string {
  return JSON.stringify([account, stackId, module, key, field]);
}

function leadsTo(path: TreePath, selection: Selection | undefined): boolean {
  return (
    selection !== undefined &&
    Object.entries(path).every(([part, value]) => selection[part as keyof TreePath] === value)
  );
}

function hasProblems(node: TreeNode): boolean {
  if (node.level === "resource") return true;
  return node.failed + node.counts.drift + node.counts.missing + node.counts.orphaned + node.counts.unmanaged > 0;
}

interface Walk {
  /** Undefined while that page is loading. */
  pageOf(parent: TreePath, offset: number): NodePage | undefined;
  toggled: ReadonlyMap<string, boolean>;
  pagesShown: ReadonlyMap<string, number>;
  selection?: Selection;
  filtered: boolean;
}

/** The visible rows, top to bottom. */
export function visibleRows({ pageOf, toggled, pagesShown, selection, filtered }: Walk): Row[] {
  const rows: Row[] = [];
  function addChildren(parent: TreePath, depth: number): void {
    const parentId = idOf(parent);
    const wanted = pagesShown.get(parentId) ?? 1;
    // Pages load until the one that holds the way to the selection.
    let isSeeking = leadsTo(parent, selection);
    for (let offset = 0; ; offset += TREE_PAGE) {
      const page = pageOf(parent, offset);
      if (!page) return void rows.push({ kind: "loading", id: `${parentId} loading`, depth, parentId });
      page.items.forEach((node, index) => addNode(node, offset + index, page.total, depth, parentId));
      if (page.items.some(({ path }) => leadsTo(path, selection))) isSeeking = false;
      const remaining = page.total - offset - TREE_PAGE;
      if (remaining <= 0) return;
      const pages = offset / TREE_PAGE + 1;
      if (pages >= wanted && !isSeeking)
        return void rows.push({ kind: "more", id: `${parentId} more`, depth, parentId, remaining, pages });
    }
  }
  function addNode(node: TreeNode, index: number, siblings: number, depth: number, parentId: string): void {
    const id = idOf(node.path);
    const isLeaf = node.level === "resource" && node.fields.length === 0;
    const unasked =
      node.level === "resource" ||
      (index < OPENED_UNASKED && (filtered || hasProblems(node) || (siblings === 1 && depth < 2)));
    const expanded = isLeaf ? undefined : (toggled.get(id) ?? (unasked || leadsTo(node.path, selection)));
    rows.push({ kind: "node", id, depth, parentId, node, expanded, position: index + 1, siblings });
    if (!expanded) return;
    if (node.level !== "resource") return addChildren(node.path, depth + 1);
    for (const field of node.fields)
      rows.push({
        kind: "field",
        id: idOf({ ...node.path, field }),
        depth: depth + 1,
        parentId: id,
        path: node.path,
        field,
        mark: node.findings.find((finding) => finding.field === field),
      });
  }
  addChildren({}, 0);
  return rows;
}
