import type { Digest, DigestStack } from "../report/digest";
import { hasFailures } from "../report/summary";
import { count, formatText, plain } from "../report/text";
import type { Report } from "../report/types";
import type { ScanFlags } from "./scan";
import type { FailedScan } from "./scan-folders";

export interface ScanRun {
  reports: Report[];
  failures: FailedScan[];
  /** Several folders or a pattern were asked for, however many were found. */
  isMany: boolean;
}

export async function formatRun(run: ScanRun, format: ScanFlags["format"]): Promise<string> {
  const { reports, failures, isMany } = run;
  if (format === "text") return textOf(run);
  if (format === "json")
    return `${JSON.stringify(isMany ? { formatVersion: 1, reports, failures } : reports[0], null, 2)}\n`;
  const { exportDigest } = await import("../report/export");
  return `${exportDigest(digestOf(run), format === "markdown" ? "md" : format).body.trimEnd()}\n`;
}

function textOf({ reports, failures, isMany }: ScanRun): string {
  const color = process.stdout.isTTY && process.stdout.hasColors();
  if (!isMany) return formatText(reports[0]!, { color });
  const drifted = reports.filter(({ hasDrift }) => hasDrift).length;
  const failed = failures.length + reports.filter(hasFailures).length;
  return [
    ...reports.map((report) => `== ${plain(report.stackName)}\n${formatText(report, { color })}`),
    ...failures.map(
      ({ stackName, error }) => `== ${plain(stackName)}\nError: ${error.split("\n").map(plain).join("\n")}\n`,
    ),
    `${count(reports.length + failures.length, "stack")}: ${drifted} with drift, ${failed} not read in full.\n`,
  ].join("\n");
}

function digestOf({ reports, failures }: ScanRun): Digest {
  const failed = failures.map(({ stackName: name, error }): DigestStack => {
    return { name, scannedAt: null, warning: `It was not scanned. ${error}`, resources: [], commits: {}, files: [] };
  });
  const scanned = reports.map((report): DigestStack => ({
    name: report.stackName,
    scannedAt: report.startedAt,
    commit: report.commit,
    warning: hasFailures(report) ? "Part of the stack could not be read." : undefined,
    notChecked: report.diagnostics.map(({ file, line = 1, message }) =>
      file ? `${file}:${line}: ${message}` : message,
    ),
    resources: report.resources,
    commits: report.commits,
    files: [],
  }));
  return { formatVersion: 1, title: "Drift", createdAt: new Date().toISOString(), stacks: [...failed, ...scanned] };
}
