/** Keeps each stack's code as it was last scanned, so that a reread needs no fetch and no evaluation. */
import { LRUCache } from "lru-cache";
import type { Evaluation } from "../../code/hcl/types";
import type { Comparison } from "../../scan/types";
import type { Stack, StackCode } from "../../stack/types";
import type { Stack as StackRow } from "../db/client";
import { db } from "../runtime";

interface WarmCode {
  code: StackCode;
  evaluation: Evaluation;
  /** Of the state that it was evaluated with. */
  stateVersion?: string;
  inputs: string;

  loadedAt: Date;
}

const MOST_RESOURCES = 10_000;

const kept = new LRUCache<string, WarmCode>({
  maxSize: MOST_RESOURCES,
  sizeCalculation: ({ evaluation }) => evaluation.resources.size + 50,
  ttl: 24 * 3_600_000,
});

async function inputsOf({ repositoryId, root, workspace, settings, sealedVariables }: StackRow): Promise<string> {
  const repository = await db().repository.findUnique({
    where: { id: repositoryId ?? "" },
    select: { updatedAt: true },
  });
  return JSON.stringify([repositoryId, repository, root, workspace, settings, sealedVariables]);
}

export async function keepWarm(row: StackRow, stack: Stack, { evaluation }: Comparison): Promise<void> {
  const code = await stack.code("deployed");
  if (!code || !evaluation || kept.peek(row.id)?.evaluation === evaluation) return;
  const stateVersion = (await stack.snapshot()).version;
  kept.set(row.id, { code, evaluation, stateVersion, inputs: await inputsOf(row), loadedAt: new Date() });
}

/** Undefined once the stack's settings have changed, or a later scan on another worker has seen another commit. */
export async function warmCodeOf(row: StackRow): Promise<WarmCode | undefined> {
  const warm = kept.get(row.id);
  if (!warm || warm.inputs !== (await inputsOf(row))) return undefined;
  const last = await db().scan.findFirst({
    where: { stackId: row.id, status: "succeeded" },
    select: { commit: true, startedAt: true },
    orderBy: { number: "desc" },
  });
  const isOvertaken =
    last && last.startedAt! > warm.loadedAt && (last.commit ?? undefined) !== warm.evaluation.tree.commit;
  return isOvertaken ? undefined : warm;
}
