import type { Stack } from "../db/client";
import { isReread } from "../events/rereads";
import { log } from "../log";
import { db } from "../runtime";
import { enqueueScans } from "../scans/enqueue";
import type { ScanRunner } from "../scans/runner";
import { settingsOf } from "../stacks/settings";

/** Settings on the forge change without a commit. */
const STALE_AFTER_MS = 3_600_000;

export function findAuditStack(repositoryId: string): Promise<Stack | null> {
  return db().stack.findUnique({ where: { subject: `pipeline:${repositoryId}` } });
}

/** A repository's audit is a stack of its own, made when it is first wanted. */
export async function auditStackOf(repositoryId: string): Promise<Stack> {
  const existing = await findAuditStack(repositoryId);
  if (existing) return existing;
  const repository = await db().repository.findUniqueOrThrow({ where: { id: repositoryId } });
  const wanted = `pipeline/${repository.name}`;
  const name =
    (await db().stack.count({ where: { name: wanted } })) > 0 ? `${wanted}-${repositoryId.slice(-6)}` : wanted;
  try {
    return await db().stack.create({
      data: { subject: `pipeline:${repositoryId}`, name, kind: "pipeline", repositoryId, settings: {} },
    });
  } catch (error) {
    // Scans of one repository end together.
    const winner = await findAuditStack(repositoryId);
    if (winner) return winner;
    throw error;
  }
}

async function refreshAudit(stack: Stack, commit: string | undefined): Promise<void> {
  if (!stack.repositoryId) return;
  const { id } = await auditStackOf(stack.repositoryId);
  const last = await db().scan.findFirst({ where: { stackId: id }, orderBy: { number: "desc" } });
  const hasMoved = last?.commit && commit !== undefined && !settingsOf(stack).ref && commit !== last.commit;
  if (!last || hasMoved || Date.now() - last.queuedAt.getTime() > STALE_AFTER_MS)
    await enqueueScans([id], { trigger: "schedule" });
}

/** Has a scan also queue its repository's audit, when the branch has moved or the last audit is old. */
export function refreshingAudit(runner: ScanRunner): ScanRunner {
  return async (context) => {
    if (isReread(context.scan)) return runner(context);
    let commit: string | undefined;
    try {
      const result = await runner(context);
      commit = result.report.commit;
      return result;
    } finally {
      await refreshAudit(context.stack, commit).catch((error: unknown) =>
        log.warn({ err: error }, "the pipeline audit was not queued"),
      );
    }
  };
}
