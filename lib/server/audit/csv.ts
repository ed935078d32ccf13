import { UserError } from "../../base/user-error";
import { CSV_TYPE, toCsv } from "../../report/csv";
import type { Download } from "../../report/export";

export const MAX_EXPORTED_ROWS = 20_000;

export function requireExportable(rows: number): void {
  if (rows > MAX_EXPORTED_ROWS)
    throw new UserError(`More than ${MAX_EXPORTED_ROWS} rows match. Export a shorter period at a time.`, "limit");
}

/** Each of `columns` is a heading, with how to read its cell from a row. */
export function csvDownload<Row>(name: string, rows: Row[], columns: Record<string, (row: Row) => unknown>): Download {
  const cells = rows.map((row) => Object.values(columns).map((read) => read(row)));
  return {
    fileName: `suture-${name}-${new Date().toISOString().slice(0, 10)}.csv`,
    contentType: CSV_TYPE,
    body: toCsv(Object.keys(columns), cells),
  };
}
