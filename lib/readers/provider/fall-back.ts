/** What stands for a resource that its provider did not read. */
import { kindOf } from "../../clouds";
import { count } from "../../report/text";
import type { ReportDiagnostic } from "../../report/types";
import type { StateInstance } from "../../terraform/state";
import { sweepReader } from "../sweep/reader";
import { type InstanceRead, type ReadRequest, type ReadResult, unread } from "../types";

export interface Shortfall {
  instance: StateInstance;
  reason: string;
  /** The provider or its account failed. One that could not be had, or was denied, leaves the sweep's result as it is. */
  isFailure: boolean;
  /** Shared by the shortfalls that one warning covers. */
  warning?: string;
}

export async function fallBack(
  shortfalls: Shortfall[],
  request: ReadRequest,
): Promise<Pick<ReadResult, "reads" | "diagnostics">> {
  const instances = shortfalls.map(({ instance }) => instance).filter(({ type }) => kindOf(type));
  const { reads: swept } = await sweepReader.read({ ...request, instances });
  const reads = shortfalls.map((shortfall) => {
    const read = readAfter(shortfall, swept.get(shortfall.instance));
    return [shortfall.instance, shortfall.warning ? { ...read, fellBack: true } : read] as const;
  });
  return { reads: new Map(reads), diagnostics: warningsOf(shortfalls) };
}

function readAfter({ reason, isFailure }: Shortfall, swept: InstanceRead | undefined): InstanceRead {
  if (!swept) return unread({ reason, ...(isFailure && { failed: true }) });
  if (!isFailure || swept.reading.status !== "found") return swept;
  return { ...swept, reading: { ...swept.reading, failure: reason } };
}

function warningsOf(shortfalls: Shortfall[]): ReportDiagnostic[] {
  const warnings = new Set(shortfalls.flatMap(({ warning }) => warning ?? []));
  return [...warnings].map((warning) => {
    const affected = shortfalls.filter((shortfall) => shortfall.warning === warning).length;
    const message = `${count(affected, "resource")} had at most a quick scan. ${warning}`;
    return { severity: "warning", message, fellBack: true };
  });
}
