import { isUserError, UserError } from "../base/user-error";
import { markIgnored } from "../report/ignore-rules";
import { exitCodeOf } from "../report/summary";
import type { LocalOptions } from "../stack/local/code";
import { openShared, type Shared } from "../stack/local/shared";
import { pushReport, type PushTarget, pushTarget } from "./push-report";
import type { ScanFlags } from "./scan";
import { type FailedScan, foldersOf, isPattern, scanFolders } from "./scan-folders";
import { formatRun, type ScanRun } from "./scan-output";
import { type Scanned, scanSubject } from "./scan-subject";

/** Resolves to the exit code. */
export async function runScan(paths: string[], options: LocalOptions, flags: ScanFlags): Promise<number> {
  const target = flags.push && pushTarget(flags.push);
  const run: ScanRun = { reports: [], failures: [], isMany: paths.length > 1 || paths.some(isPattern) };
  const onDownload = flags.quick ? undefined : (await import("./provider-progress")).providerProgress();
  const shared = openShared(options, { onDownload });
  let isAllPushed = true;
  try {
    const results = run.isMany
      ? await scanMany(paths, options, flags, shared)
      : [await scanSubject(paths[0]!, options, flags, shared)];
    for await (const result of results) {
      if ("error" in result) {
        run.failures.push(result);
        continue;
      }
      const report = { ...result.report, stackName: flags.name ?? result.report.stackName };
      run.reports.push(markIgnored(report));
      if (target && !(await push(target, { ...result, report }))) isAllPushed = false;
    }
  } finally {
    shared.close();
  }
  // A reader such as `head` may leave early.
  process.stdout.on("error", () => {});
  process.stdout.write(await formatRun(run, flags.json ? "json" : flags.format));
  return isAllPushed ? exitCodeOfRun(run, flags) : 1;
}

async function scanMany(
  paths: string[],
  options: LocalOptions,
  flags: ScanFlags,
  shared: Shared,
): Promise<AsyncIterable<Scanned | FailedScan>> {
  const unfit = (["name", "plan", "unmanaged"] as const).find((flag) => flags[flag]);
  if (unfit) throw new UserError(`--${unfit} is for one stack. Name one folder, or leave it out.`);
  return scanFolders(await foldersOf(paths), options, flags, shared);
}

/** A refusal must not cost the printed report, nor the other stacks' pushes. */
async function push(target: PushTarget, { report, evidence }: Scanned): Promise<boolean> {
  try {
    await pushReport(target, report, await evidence());
    console.error(`Sent the report to ${target.url.origin}`);
    return true;
  } catch (error) {
    if (!isUserError(error)) throw error;
    console.error(`Error: ${error.message}`);
    return false;
  }
}

function exitCodeOfRun({ reports, failures }: ScanRun, { failOn, failOnUnchecked }: ScanFlags): number {
  const codes = reports.map((report) =>
    failOnUnchecked && report.summary.unchecked > 0 ? 1 : exitCodeOf(report, failOn),
  );
  return failures.length > 0 || codes.includes(1) ? 1 : Math.max(...codes);
}
