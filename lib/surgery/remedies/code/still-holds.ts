import { isUserError } from "../../../base/user-error";
import type { Repository } from "../../../git/repository";
import { readText } from "../../../git/source-tree";
import { type Halt, stale } from "../../execute/run";
import { draftRequest } from "../../plan/planner";
import type { Planning } from "../../plan/planning";
import { recheck } from "../../plan/recheck";
import type { CodeOperation, Plan } from "../../plan/schema";

/**
 * An edit is bound to the files that it edits and the values that it assumes, and outlives any other commit. Gives the
 * newest commit, which it holds for, or goes stale.
 */
export async function recheckEdit(
  plan: Plan,
  operation: CodeOperation,
  given: Pick<Planning, "stack" | "state" | "vault">,
): Promise<string> {
  const { repository, commit } = (await given.stack.code("editing"))?.configuration.tree ?? {};
  if (!repository || !commit || !plan.request) throw stale("the stack no longer has a repository");
  if (operation.extendsBranch && commit !== operation.commit) throw branchHasMoved(operation);
  const changed = await firstChanged(repository, operation, commit);
  if (changed) throw stale(`the code has moved, and ${changed} is not as it was at ${operation.commit.slice(0, 7)}`);
  // An adoption that no provider wrote is checked as it was written.
  const depth = plan.kind === "adopt" && !plan.subjects.some(({ importId }) => importId) ? undefined : plan.depth;
  await recheck(plan, async () => {
    const draft = await draftRequest({ ...given, id: plan.id, access: "read", depth }, plan.request!);
    return { ...draft, operation: { ...(draft.operation as CodeOperation), commit: operation.commit } };
  });
  return commit;
}

export function branchHasMoved({ branch, commit }: CodeOperation): Halt {
  return stale(`the branch ${branch} has moved on from ${commit.slice(0, 7)}`);
}

async function firstChanged(repository: Repository, operation: CodeOperation, head: string) {
  const planned = await repository.tree(operation.commit).catch((error: unknown) => {
    const isGone = isUserError(error) && error.code === "not-found";
    throw isGone ? stale(`the repository no longer has the commit ${operation.commit.slice(0, 7)}`) : error;
  });
  const newest = await repository.tree(head);
  return operation.files.find(({ path }) => readText(planned, path) !== readText(newest, path))?.path;
}
