/** Scans one folder, saved plan or TypeScript stack, as the flags say. */
import { readFile, stat } from "node:fs/promises";
import { withSignal } from "../base/cancel";
import { UserError } from "../base/user-error";
import { readerFor } from "../readers/for-depth";
import type { Reader } from "../readers/types";
import { scanStack } from "../scan/scan";
import type { ScanResult } from "../scan/types";
import { withUnmanaged } from "../scan/unmanaged/local";
import { type LocalOptions, openLocalCode, stackNameOf } from "../stack/local/code";
import { type LocalStack, openLocalStack } from "../stack/local/open";
import type { Shared } from "../stack/local/shared";
import type { Stack } from "../stack/types";
import type { ScanFlags } from "./scan";

export type Scanned = Pick<ScanResult, "report" | "evidence">;
type Progress = (message: string) => void;

export async function isProgram(path: string): Promise<boolean> {
  return /\.[cm]?[jt]s$/.test(path) && !(await stat(path).catch(() => undefined))?.isDirectory();
}

export async function scanSubject(
  path: string,
  options: LocalOptions,
  flags: ScanFlags,
  shared: Shared,
): Promise<Scanned> {
  if (await isProgram(path)) return scanProgram(path, flags);
  if (flags.plan) return scanPlanFile(flags.plan, path, options);
  return scanFolder(await openLocalStack(path, options, { shared }), flags, console.error);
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

export async function scanFolder(stack: LocalStack, flags: ScanFlags, onProgress: Progress): Promise<Scanned> {
  // The state arrives while the reader loads. A failure is met where the scan asks for it.
  if (!flags.deep) stack.snapshot().catch(() => {});
  const reader = flags.deep
    ? await planWithBinary(stack, flags, onProgress)
    : await readerFor(stack, flags.quick ? "quick" : "full");
  const result = await scanStack(stack, reader, undefined, { withActors: flags.who, onProgress });
  if (!flags.unmanaged) return result;
  onProgress("Listing what no state manages");
  return { ...result, report: await withUnmanaged(result.report, stack, flags.quick) };
}

export const INTERRUPTED = "The scan was interrupted.";

/** An interrupt must reach the binary, and leave time to remove the copy of the state. */
async function planWithBinary(stack: Stack, { binary, timeout }: ScanFlags, onProgress: Progress): Promise<Reader> {
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort(new UserError(INTERRUPTED));
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    const timeoutMs = timeout && timeout * 1000;
    const { signal } = interrupted;
    return await withSignal(signal, () => readerFor(stack, "deep", { binary, timeoutMs, signal, onProgress }));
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
