import { sarifLog } from "../report/sarif";
import { count, plain } from "../report/text";
import { RULES, VERSION_SOURCES } from "./catalog";
import type { LockChange, PipelineFinding, PipelineReport, Place } from "./types";

function placeText({ file, line }: Partial<Place>): string {
  return file ? `${file}:${line ?? 1}` : "";
}

function notCheckedLines({ notChecked }: PipelineReport): string[] {
  return notChecked.map((entry) => [placeText(entry), entry.rule, entry.message].filter(Boolean).join(": "));
}

export function formatPipelineText(report: PipelineReport): string {
  const { findings, versions, lockChanges, notChecked, delivery } = report;
  const titled = (title: string, lines: string[]) =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];
  const versionCells = versions.map((row) => [
    VERSION_SOURCES[row.source],
    row.name,
    row.version ?? "unknown",
    placeText(row),
  ]);
  const closing = [
    count(findings.length, "finding"),
    ...(notChecked.length > 0 ? [`${notChecked.length} not checked`] : []),
    ...(delivery === "not-checked" ? ["delivery not checked"] : []),
  ];
  const sections = [
    titled("Versions", columns(versionCells)),
    titled("Lock file changes", lockChanges?.length === 0 ? ["None."] : (lockChanges ?? []).map(lockChangeLine)),
    titled("Not checked", notCheckedLines(report)),
    ...[...new Set(findings.map(({ rule }) => rule))].map((rule) => {
      const { title, severity, risk, fix } = RULES[rule];
      const lines = findings
        .filter((finding) => finding.rule === rule)
        .flatMap((finding) => findingLines(finding, report));
      return titled(`${rule} (${severity}): ${title}`, [...lines, `Risk: ${risk}`, `Fix:  ${fix}`]);
    }),
    [`${closing.join(", ")}.`],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(plain).join("\n"))
    .join("\n\n")}\n`;
}

function findingLines(finding: PipelineFinding, { commits }: PipelineReport): string[] {
  const info = finding.commit ? commits[finding.commit] : undefined;
  const version = info
    ? ` (${info.sha.slice(0, 7)}) ${info.subject}, ${info.author}`
    : finding.blame === "uncommitted"
      ? " (uncommitted)"
      : "";
  return [placeText(finding) + version, `  ${finding.message}`];
}

function lockChangeLine({ file, provider, from, to, hashesAdded, hashesRemoved, suspicious }: LockChange): string {
  const version =
    from === null
      ? `added at ${to}`
      : to === null
        ? `removed (was ${from})`
        : from === to
          ? `still ${to}`
          : `${from} → ${to}`;
  const hashes = `hashes +${hashesAdded.length} -${hashesRemoved.length}`;
  return `${file}: ${provider} ${version}, ${hashes}${suspicious ? " (changed under the same version)" : ""}`;
}

function columns(rows: string[][]): string[] {
  const widths =
    rows[0]?.map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]!.length), 0)) ?? [];
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join("  ")
      .trimEnd(),
  );
}

export function pipelineSarif(report: PipelineReport): object {
  const results = report.findings.map(({ rule, severity, message, risk, fix, file, line, subject }) => {
    return {
      rule,
      description: RULES[rule].title,
      severity,
      message: `${message} ${risk} ${fix}`,
      file,
      line,
      identity: `${rule} ${subject}`,
    };
  });
  return sarifLog(results, notCheckedLines(report));
}
