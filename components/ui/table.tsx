import clsx from "clsx";
import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";
import { formatCount } from "./format";

export interface Column<Row> {
  /** A plain string, unless the heading holds a control. */
  head: ReactNode;
  cell: (row: Row) => ReactNode;
  className?: string;
  /** For a column of buttons: right-aligned, with its heading left to screen readers. */
  actions?: boolean;
}

/** On a phone each row is a block, with a line for each cell after its heading. */
const STACKED = {
  table: "max-sm:block max-sm:[&>tbody]:block max-sm:[&>thead]:hidden",
  row: "max-sm:block max-sm:px-4 max-sm:py-2.5",
  cell: "max-sm:relative max-sm:block max-sm:w-auto! max-sm:max-w-none! max-sm:min-w-0! max-sm:py-1! max-sm:pr-0! max-sm:pl-22! max-sm:empty:hidden max-sm:before:absolute max-sm:before:left-0 max-sm:before:w-20 max-sm:before:whitespace-normal max-sm:before:font-sans max-sm:before:text-xs/5 max-sm:before:font-normal max-sm:before:text-muted max-sm:before:content-[attr(data-head)]",
};

export function Table<Row>({
  rows,
  columns,
  rowKey,
  empty,
  stacked,
}: {
  rows: Row[];
  columns: (Column<Row> | false)[];
  rowKey: (row: Row) => string;
  empty?: ReactNode;
  /** For a table too wide for a phone. */
  stacked?: boolean;
}): ReactNode {
  if (rows.length === 0) return empty;
  const shown = columns.filter((column) => column !== false);
  return (
    <div className="relative overflow-x-auto" tabIndex={0}>
      <table className={clsx("w-full text-left", stacked && STACKED.table)}>
        <thead>
          <tr className="border-b text-xs text-muted">
            {shown.map(({ head, className, actions }, index) => (
              <th
                key={index}
                scope="col"
                className={clsx("px-3 py-2 font-sans! font-medium whitespace-nowrap first:pl-4 last:pr-4", className)}
              >
                {actions ? <span className="sr-only">{head}</span> : head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y">
          {rows.map((row) => (
            <tr key={rowKey(row)} className={clsx("hover:bg-sunken/50", stacked && STACKED.row)}>
              {shown.map(({ head, cell, className, actions }, index) => (
                <td
                  key={index}
                  data-head={stacked && !actions && typeof head === "string" ? head : undefined}
                  className={clsx("px-3 py-2.5 first:pl-4 last:pr-4", stacked && STACKED.cell, className)}
                >
                  {actions ? (
                    <div className={clsx("flex justify-end gap-1", stacked && "max-sm:-ml-22 max-sm:flex-wrap")}>
                      {cell(row)}
                    </div>
                  ) : (
                    cell(row)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const PAGE_SIZE = 50;

export function Pager({
  offset,
  total,
  onChange,
  size = PAGE_SIZE,
}: {
  offset: number;
  total: number;
  onChange: (offset: number) => void;
  size?: number;
}): ReactNode {
  if (total === 0 || (total <= size && offset === 0)) return null;
  return (
    <nav aria-label="Pages" className="flex items-center justify-end gap-2 border-t px-4 py-2 text-xs text-muted">
      {formatCount(Math.min(offset + 1, total))}–{formatCount(Math.min(offset + size, total))} of {formatCount(total)}
      <Button
        small
        aria-label="Previous page"
        icon={<ChevronLeft />}
        disabled={offset === 0}
        onClick={() => onChange(Math.max(0, offset - size))}
      />
      <Button
        small
        aria-label="Next page"
        icon={<ChevronRight />}
        disabled={offset + size >= total}
        onClick={() => onChange(offset + size)}
      />
    </nav>
  );
}
