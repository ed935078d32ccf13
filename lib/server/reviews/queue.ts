/** The ways in which a review, or a look at the forge, is asked for. */
import { sha256 } from "../../secrets/encryption";
import type { RepositoryConfig } from "../connections/stored";
import type { Prisma, Stack, Tx } from "../db/client";
import { seenIn } from "../findings/seen";
import { settingsOf } from "../stacks/settings";

export async function queueReviews(tx: Tx, where: Prisma.ReviewWhereInput): Promise<void> {
  const data = { status: "queued", message: null, round: { increment: 1 }, failures: 0, dueAt: new Date() };
  await tx.review.updateMany({ where: { ...where, state: "open" }, data });
}

/** False when the repository's reviews are off. */
export async function pollSoon(tx: Tx, repositoryId: string): Promise<boolean> {
  return (await tx.forgePoll.updateMany({ where: { repositoryId }, data: { dueAt: new Date() } })).count > 0;
}

/** Call it with each change to a repository. A new token ends a wait, and other settings can change any verdict. */
export async function followSettings(tx: Tx, repositoryId: string, { reviews }: RepositoryConfig): Promise<void> {
  if (!reviews?.enabled) {
    await tx.forgePoll.deleteMany({ where: { repositoryId } });
    // Nothing would tell us when they end.
    return void (await tx.review.deleteMany({ where: { repositoryId, state: "open" } }));
  }
  const data = { dueAt: new Date(), pausedUntil: null, error: null };
  await tx.forgePoll.upsert({ where: { repositoryId }, create: { repositoryId, ...data }, update: data });
  await queueReviews(tx, { repositoryId });
}

/** Only what decides which requests affect a stack, or what a review finds in it, counts. */
export async function reviewAgainAfterEdit(tx: Tx, before: Stack, after: Stack): Promise<void> {
  const [was, is] = [before, after].map((stack) => {
    const { ref, varFiles, inputsComplete, providers, depth } = settingsOf(stack);
    const { repositoryId, root, workspace, sealedVariables } = stack;
    return JSON.stringify([
      repositoryId,
      root,
      workspace,
      sealedVariables,
      ref,
      varFiles,
      inputsComplete,
      providers,
      depth,
    ]);
  });
  if (was !== is)
    await queueReviews(tx, { repositoryId: { in: [before.repositoryId ?? "", after.repositoryId ?? ""] } });
}

/** Changes when drift appears, goes away or takes another value, and not with a scan that finds the same. */
export async function hashOfDrift(tx: Tx, stackId: string): Promise<string> {
  const findings = await tx.finding.findMany({
    where: { stackId, state: { not: "resolved" } },
    select: { id: true, detail: true, severity: true },
    orderBy: { id: "asc" },
  });
  return sha256(JSON.stringify(findings.map((finding) => [finding.id, seenIn(finding).marks])));
}

/** Call it when a scan's findings are stored. `stack` is as it was before that scan. */
export async function reviewAgainAfterScan(tx: Tx, { id, kind, repositoryId, reportScanId }: Stack): Promise<void> {
  if (kind !== "terraform" || !repositoryId) return;
  // No review has considered a new stack.
  if (!reportScanId) return queueReviews(tx, { repositoryId });
  if (!(await tx.reviewedStack.findFirst({ where: { stackId: id, review: { state: "open" } } }))) return;
  await queueReviews(tx, { stacks: { some: { stackId: id, drift: { not: await hashOfDrift(tx, id) } } } });
}
