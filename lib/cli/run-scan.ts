import { exitCodeOf } from "../report/summary";
import { formatText } from "../report/text";
import type { Report } from "../report/types";
import type { LocalOptions } from "../scan/local-code";
import { openLocalStack } from "../scan/local-stack";
import { withUnmanaged } from "../scan/local-unmanaged";
import { scanStack } from "../scan/scan-stack";
import type { ScanFlags } from "./scan";

/** Resolves to the exit code. */
export async function runScan(dir: string, options: LocalOptions, flags: ScanFlags): Promise<number> {
  const report = await scanFolder(dir, options, flags);
  const color = process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(flags.json ? `${JSON.stringify(report, null, 2)}\n` : formatText(report, { color }));
  return exitCodeOf(report);
}

async function scanFolder(dir: string, options: LocalOptions, flags: ScanFlags): Promise<Report> {
  const stack = await openLocalStack(dir, options);
  try {
    const to = new Date();
    const actorWindow = flags.who ? () => ({ to }) : undefined;
    const { report } = await scanStack({ ...stack.request, actorWindow, onProgress: console.error });
    if (!flags.unmanaged) return report;
    console.error("Listing what no state manages");
    return await withUnmanaged(report, stack);
  } finally {
    stack.close();
  }
}
