import type { TrailStep } from "../report/types";
import { locate, type Located } from "../scan/locate";
import { type LocalOptions, openLocalCode } from "../stack/local/code";

const BLAME_NOTES = {
  uncommitted: "not committed yet",
  untracked: "not in git",
  shallow: "or earlier: the clone is shallow",
};

export async function runLocate(
  dir: string,
  address: string,
  field: string,
  options: LocalOptions & { json?: boolean },
): Promise<void> {
  const located = await locate(await openLocalCode(dir, options), address, field);
  console.log(options.json ? JSON.stringify(located, null, 2) : formatLocated(located));
}

function formatLocated({
  address,
  field,
  value,
  unknown,
  unset,
  sensitive,
  trail = [],
  origins = [],
  commits,
}: Located): string {
  const shown = sensitive ? value : JSON.stringify(value);
  const verdict = unknown ? `is not known: ${unknown}` : unset ? "is not set" : `= ${shown}`;
  const row = ({ label, file, line, commit, blame }: Partial<TrailStep>) => {
    const info = commits[commit ?? ""];
    const history = [
      info && `${info.sha.slice(0, 7)} ${info.subject} (${info.author}, ${info.date.slice(0, 10)})`,
      blame && BLAME_NOTES[blame],
    ];
    return [
      label ?? "also from",
      file ? `${file}:${line}` : "given outside the repository",
      history.filter(Boolean).join(", "),
    ];
  };
  const others = new Map(origins.slice(1).map((origin) => [`${origin.file}:${origin.line}`, origin]));
  const rows = [...trail, ...others.values()].map(row);
  const pad = (cell: string, column: number) => cell.padEnd(Math.max(...rows.map((cells) => cells[column]!.length)));
  const lines = [
    `${address} ${field} ${verdict}`,
    "",
    ...rows.map((cells) => `  ${cells.map(pad).join("  ")}`.trimEnd()),
  ];
  // A commit's subject must not steer the terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, " ")).join("\n");
}
