import { readFile, stat } from "node:fs/promises";
import { withSignal } from "../base/cancel";
import { UserError } from "../base/user-error";
import { readerFor } from "../readers/for-depth";
import type { Reader } from "../readers/types";
import { exitCodeOf } from "../report/summary";
import { formatText } from "../report/text";
import { scanStack } from "../scan/scan";
import type { ScanResult } from "../scan/types";
import { withUnmanaged } from "../scan/unmanaged/local";
import { type LocalOptions, openLocalCode, stackNameOf } from "../stack/local/code";
import { openLocalStack } from "../stack/local/open";
import type { Stack } from "../stack/types";
import { pushReport, pushTarget } from "./push-report";
import type { ScanFlags } from "./scan";

type Scanned = Pick<ScanResult, "report" | "evidence">;

/** Resolves to the exit code. */
export async function runScan(dir: string, options: LocalOptions, flags: ScanFlags): Promise<number> {
  const target = flags.push && pushTarget(flags.push);
  const scanned = await scanSubject(dir, options, flags);
  const report = { ...scanned.report, stackName: flags.name ?? scanned.report.stackName };
  const color = process.stdout.isTTY && process.stdout.hasColors();
  // A reader such as `head` may leave early.
  process.stdout.on("error", () => {});
  process.stdout.write(flags.json ? `${JSON.stringify(report, null, 2)}\n` : formatText(report, { color }));
  if (target) {
    await pushReport(target, report, await scanned.evidence());
    console.error(`Sent the report to ${target.url.origin}`);
  }
  return flags.failOnUnchecked && report.summary.unchecked > 0 ? 1 : exitCodeOf(report);
}

async function scanSubject(path: string, options: LocalOptions, flags: ScanFlags): Promise<Scanned> {
  const isProgram = /\.[cm]?[jt]s$/.test(path) && !(await stat(path).catch(() => undefined))?.isDirectory();
  if (isProgram) return scanProgram(path, flags);
  return flags.plan ? scanPlanFile(flags.plan, path, options) : scanFolder(path, options, flags);
}

/** What the program itself prints goes to stderr, so that stdout holds the report alone. */
async function scanProgram(file: string, flags: ScanFlags): Promise<Scanned> {
  const unfit = (["plan", "deep", "unmanaged", "who"] as const).find((flag) => flags[flag]);
  if (unfit) throw new UserError(`--${unfit} is for a Terraform folder. Leave it out to scan ${file}.`);
  const { scanFile } = await import("../sdk/scan-file");
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    return await scanFile(file);
  } finally {
    process.stdout.write = write;
  }
}

async function scanFolder(dir: string, options: LocalOptions, flags: ScanFlags): Promise<Scanned> {
  const onDownload = flags.quick ? undefined : (await import("./provider-progress")).providerProgress();
  const stack = await openLocalStack(dir, options, { onDownload });
  try {
    // The state arrives while the reader loads. A failure is met where the scan asks for it.
    if (!flags.deep) stack.snapshot().catch(() => {});
    const reader = flags.deep
      ? await planWithBinary(stack, flags)
      : await readerFor(stack, flags.quick ? "quick" : "full");
    const result = await scanStack(stack, reader, undefined, { withActors: flags.who, onProgress: console.error });
    if (!flags.unmanaged) return result;
    console.error("Listing what no state manages");
    return { ...result, report: await withUnmanaged(result.report, stack) };
  } finally {
    stack.close();
  }
}

/** An interrupt must reach the binary, and leave time to remove the copy of the state. */
async function planWithBinary(stack: Stack, { binary, timeout }: ScanFlags): Promise<Reader> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort(new UserError("The scan was interrupted."));
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    const timeoutMs = timeout && timeout * 1000;
    const { signal } = interrupted;
    return await withSignal(signal, () =>
      readerFor(stack, "deep", { binary, timeoutMs, signal, onProgress: console.error }),
    );
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}

async function scanPlanFile(file: string, dir: string, options: LocalOptions): Promise<Scanned> {
  const [{ planReader }, { checkPlanSize, parsePlan }] = await Promise.all([
    import("../readers/plan/reader"),
    import("../terraform/plan-json"),
  ]);
  const stats = await stat(file).catch(() => undefined);
  if (!stats || stats.isDirectory()) throw new UserError(`--plan ${file}: there is no such file.`, "not-found");
  checkPlanSize(stats.size);
  const plan = parsePlan(await readFile(file));
  const code = await openLocalCode(dir, options);
  return scanStack({ name: stackNameOf(code), code: async () => code }, planReader(plan));
}
