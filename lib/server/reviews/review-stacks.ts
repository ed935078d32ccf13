import pLimit from "p-limit";
import { fetchRef, syncMirror } from "../../git/mirror";
import { requestRef } from "../../git/web-url";
import { affectedAmong } from "../../review/affected";
import { type Branch, openBranch } from "../../review/branch";
import { failedReview, reviewStack } from "../../review/review-stack";
import type { ReviewItem, StackReview } from "../../review/types";
import { deployedRef, remoteOf } from "../connections/stored";
import type { Repository, Review, Stack } from "../db/client";
import { describeFailure } from "../failure";
import { cacheDir, db } from "../runtime";
import { openTree, variablesOf } from "../stacks/open-code";
import { openStack } from "../stacks/open-stack";
import { secretsOfStack } from "../stacks/secret-variables";
import type { Connection } from "./connection";
import { hashOfDrift } from "./queue";
import type { Result } from "./results";

const STACKS_AT_ONCE = 2;

export async function stacksDeployedFrom(repository: Repository, branch: string): Promise<Stack[]> {
  const where = { repositoryId: repository.id, kind: "terraform" };
  const stacks = await db().stack.findMany({ where, orderBy: { name: "asc" } });
  return stacks.filter((stack) => deployedRef(stack, repository) === branch);
}

/** Reviews those of `stacks` that the request affects. */
export async function reviewStacks(
  { repository, forge }: Connection,
  { id, number, base, head }: Review,
  stacks: Stack[],
  signal: AbortSignal,
): Promise<Result[]> {
  if (stacks.length === 0) return [];
  const remote = remoteOf(repository);
  const mirror = await syncMirror(remote, cacheDir("git"));
  if (!(await mirror.find(head))) await fetchRef(mirror, remote, requestRef(forge, number));
  const branch = await openBranch(await openTree(repository, mirror, `refs/heads/${base}`), head);
  try {
    const roots = stacks.map((row) => ({
      row,
      dir: row.root || ".",
      workspace: row.workspace,
      variables: variablesOf(row),
    }));
    const results = await pLimit(STACKS_AT_ONCE).map(await affectedAmong(branch, roots), async ({ row }) => {
      // After another push, the results would only be discarded.
      if (!(await db().review.count({ where: { id, head, base, state: "open" } }))) return [];
      const drift = await hashOfDrift(db(), row.id);
      const found = withoutSecrets(row, await reviewOne(row, branch, signal));
      return [{ stackId: row.id, drift, found, baseCommit: branch.base.commit! }];
    });
    return results.flat();
  } finally {
    await branch.close();
  }
}

async function reviewOne(row: Stack, branch: Branch, signal: AbortSignal): Promise<StackReview> {
  try {
    const stack = await openStack(row.id, { deployedCommit: branch.base.commit });
    return await reviewStack(stack, branch, { signal, withActors: true }).finally(stack.close);
  } catch (error) {
    signal.throwIfAborted();
    return failedReview(row.name, describeFailure(error).message);
  }
}

function withoutSecrets(row: Stack, { stackName, undoes, keeps, notChecked }: StackReview): StackReview {
  const secrets = secretsOfStack(row);
  const hidden = (items: ReviewItem[]): ReviewItem[] =>
    secrets.hideIn(
      items.flatMap((item) => secrets.changes({ ...item, status: "drift", changes: [] }, [item]) as ReviewItem[]),
    );
  return { stackName, undoes: hidden(undoes), keeps: hidden(keeps), notChecked: secrets.hideIn(notChecked) };
}
