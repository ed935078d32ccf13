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

export function Table<Row>({
  rows,
  columns,
  rowKey,
  empty,
}: {
  rows: Row[];
  columns: (Column<Row> | false)[];
  rowKey: (row: Row) => string;
  empty?: ReactNode;
}): ReactNode {
  if (rows.length === 0) return empty;
  const shown = columns.filter((column) => column !== false);
  return (
    <div className="relative overflow-x-auto" tabIndex={0}>
      <table className="w-full text-left">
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
            <tr key={rowKey(row)} className="hover:bg-sunken/50">
              {shown.map(({ cell, className, actions }, index) => (
                <td key={index} className={clsx("px-3 py-2.5 first:pl-4 last:pr-4", className)}>
                  {actions ? <div className="flex justify-end gap-1">{cell(row)}</div> : cell(row)}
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
  if (total <= size && offset === 0) return null;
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
