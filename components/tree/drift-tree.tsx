"use client";

import { useQueries, useQueryClient } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from "react";
import type { TreePath } from "@/lib/report/tree";
import { Loaded } from "../ui/states";
import { RowContent } from "./row-content";
import { idOf, type NodePage, type Row, type Selection, visibleRows } from "./rows";

const ROW_HEIGHT = 30;
const INDENT = 14;

interface Props {
  /** Names the data, for the cache; it must change when `load` would answer differently. */
  source: unknown;
  load: (parent: TreePath, offset: number) => Promise<NodePage>;
  filtered: boolean;
  selection?: Selection;
  onSelect: (selection: Selection) => void;
  empty: ReactNode;
}

/** Account → stack → module → resource → field. Children load a page at a time, and only visible rows are drawn. */
export function DriftTree({ source, load, filtered, selection, onSelect, empty }: Props): ReactNode {
  const client = useQueryClient();
  const treeId = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [pagesShown, setPagesShown] = useState<ReadonlyMap<string, number>>(new Map());
  const [focusedId, setFocusedId] = useState<string>();

  // Walking the cache tells which pages are needed; each that arrives lets the next walk go deeper.
  const needed: { queryKey: unknown[]; queryFn: () => Promise<NodePage> }[] = [];
  const pageOf = (parent: TreePath, offset: number): NodePage | undefined => {
    const queryKey = ["tree", source, parent, offset];
    needed.push({ queryKey, queryFn: () => load(parent, offset) });
    return client.getQueryData(queryKey);
  };
  const rows = visibleRows({ pageOf, toggled, pagesShown, selection, filtered });
  const queries = useQueries({ queries: needed, combine: (results) => results.map((result) => ({ ...result })) });
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 20,
  });

  const selectedId = selection && idOf(selection);
  const focused = Math.max(
    0,
    rows.findIndex((row) => row.id === (focusedId ?? selectedId)),
  );

  // Rows that load above the selected one move it, so it is followed until the tree has settled.
  const followed = useRef<string>(undefined);
  const selectedIndex = rows.findIndex((row) => row.id === selectedId);
  const isSettled = !rows.some((row) => row.kind === "loading");
  useEffect(() => {
    if (selectedIndex < 0 || followed.current === selectedId) return;
    virtualizer.scrollToIndex(selectedIndex, { align: "center" });
    if (isSettled) followed.current = selectedId;
  }, [virtualizer, selectedId, selectedIndex, isSettled]);

  function activate(row: Row): void {
    setFocusedId(row.id);
    if (row.kind === "more") setPagesShown(new Map(pagesShown).set(row.parentId!, row.pages + 1));
    else if (row.kind === "node" && row.node.level !== "resource")
      setToggled(new Map(toggled).set(row.id, !row.expanded));
    else if (row.kind !== "loading") {
      // What opened to show the old selection stays open.
      setToggled(
        new Map([
          ...toggled,
          ...rows.flatMap((open) => (open.kind === "node" && open.expanded ? [[open.id, true] as const] : [])),
        ]),
      );
      followed.current = row.id;
      onSelect(row.kind === "field" ? { ...row.path, field: row.field } : row.node.path);
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[focused]!;
    const expanded = row.kind === "node" ? row.expanded : undefined;
    const toggle = (): void => setToggled(new Map(toggled).set(row.id, !expanded));
    const moveTo = (index: number): void => {
      if (!rows[index]) return;
      setFocusedId(rows[index].id);
      virtualizer.scrollToIndex(index);
    };
    const keys: Record<string, () => void> = {
      ArrowDown: () => moveTo(focused + 1),
      ArrowUp: () => moveTo(focused - 1),
      ArrowRight: () => (expanded === false ? toggle() : expanded && moveTo(focused + 1)),
      ArrowLeft: () => (expanded ? toggle() : moveTo(rows.findIndex(({ id }) => id === row.parentId))),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      Enter: () => activate(row),
      " ": () => activate(row),
    };
    if (!keys[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]!();
  }

  const partial = queries[0]?.data?.partial;
  const drawn = virtualizer.getVirtualItems();
  return (
    <>
      {partial && (
        <p role="status" className="border-b px-3 py-2 text-xs text-amber">
          {partial}
        </p>
      )}
      <Loaded query={queries.find((query) => query.error) ?? queries[0]!}>
        {() =>
          rows.length === 0 ? (
            empty
          ) : (
            <div
              ref={scroller}
              role="tree"
              aria-label="Resources"
              aria-activedescendant={drawn.some(({ index }) => index === focused) ? `${treeId}-${focused}` : undefined}
              tabIndex={0}
              onKeyDown={onKeyDown}
              className="group min-h-0 flex-1 overflow-y-auto p-1.5 outline-none"
            >
              <div role="none" className="relative" style={{ height: virtualizer.getTotalSize() }}>
                {drawn.map(({ index, start }) => {
                  const row = rows[index]!;
                  return (
                    <div
                      key={row.id}
                      id={`${treeId}-${index}`}
                      role="treeitem"
                      aria-level={row.depth + 1}
                      aria-selected={row.id === selectedId}
                      {...(row.kind === "node" && {
                        "aria-expanded": row.expanded,
                        "aria-posinset": row.position,
                        "aria-setsize": row.siblings,
                      })}
                      onClick={() => activate(row)}
                      style={{ top: start, height: ROW_HEIGHT, paddingLeft: 4 + row.depth * INDENT }}
                      className={clsx(
                        "absolute inset-x-0 flex cursor-pointer items-center gap-1.5 rounded pr-2 select-none",
                        row.id === selectedId ? "bg-accent/10" : "hover:bg-sunken",
                        index === focused && "-outline-offset-2 outline-accent group-focus-visible:outline-2",
                      )}
                    >
                      <RowContent row={row} />
                    </div>
                  );
                })}
              </div>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
