/** What a scan adds to its stack's timeline. */
import type { Report } from "../../report/types";
import type { Stack } from "../../stack/types";
import type { Scan, Stack as StackRow, Tx } from "../db/client";
import { db, transaction } from "../runtime";
import { lastKnownState } from "../stacks/warnings";

const COMMITS_KEPT = 100;
const LONGEST_SUBJECT = 300;

/** Asks git only when the code has moved. The list is replaced, since history can be rewritten. */
export async function noteCommits({ id: stackId, reportScanId }: StackRow, stack: Stack): Promise<void> {
  const { tree, paths } = (await stack.code("deployed"))?.configuration ?? {};
  if (!tree?.repository || !tree.commit) return;
  const where = { stackId, kind: "commit" };
  const isSame = await db().scan.count({ where: { id: reportScanId ?? "", commit: tree.commit } });
  if (isSame && (await db().milestone.count({ where }))) return;

  const commits = await tree.repository.firstParents(tree.commit, { paths, limit: COMMITS_KEPT });
  const data = Object.values(await tree.repository.commitInfo(commits)).map(({ sha, date, subject, author }) => ({
    ...where,
    key: sha,
    at: new Date(Date.parse(date) || 0),
    text: subject.slice(0, LONGEST_SUBJECT).toWellFormed(),
    author,
  }));
  await transaction(async (tx) => {
    await tx.milestone.deleteMany({ where });
    await tx.milestone.createMany({ data });
  });
}

/** A newer state than the last scan saw. Where the bucket announced the write, that is on the timeline already. */
export async function noteApply(tx: Tx, { id, stackId, number }: Scan, { state, startedAt }: Report): Promise<void> {
  if (!state?.lineage || state.serial <= ((await lastKnownState(tx, stackId, number))?.serial ?? Infinity)) return;
  const { _max: last } = await tx.scan.aggregate({
    where: { stackId, status: "succeeded", number: { lt: number } },
    _max: { startedAt: true },
  });
  // Events give their time in whole seconds.
  const since = new Date(Number(last.startedAt)).setMilliseconds(0);
  if (await tx.stackEvent.count({ where: { stackId, kind: "state", at: { gte: new Date(since) } } })) return;
  await tx.milestone.create({
    data: { stackId, kind: "apply", key: id, at: new Date(startedAt), text: String(state.serial) },
  });
}
