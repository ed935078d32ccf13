import { stringify } from "csv-stringify/sync";

export const CSV_TYPE = "text/csv; charset=utf-8";

/** A spreadsheet runs a cell that starts with one of these, even after white space. */
const FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/;

/** A table that a spreadsheet opens as text, with times in ISO 8601. */
export function toCsv(columns: string[], rows: object[]): string {
  return stringify(rows, {
    header: true,
    bom: true,
    record_delimiter: "windows",
    // Quoted throughout, or a spreadsheet that splits on semicolons would find new cells inside ours.
    quoted_string: true,
    columns,
    cast: { string: (text) => (FORMULA.test(text) ? `'${text}` : text), date: (date) => date.toISOString() },
  });
}
