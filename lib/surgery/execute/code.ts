import { openStore } from "../../backends/backend";
import { UserError, isUserError } from "../../base/user-error";
import { createCommit, findBranch, publishBranch } from "../../git/branch";
import { openChangeRequest } from "../../git/change-request";
import { readText } from "../../git/source-tree";
import { draftRequest } from "../plan/planner";
import { recheck } from "../plan/recheck";
import type { CodeOperation } from "../plan/schema";
import { applySplices } from "../remedies/code/change";
import { lastData, stale, type Run, type Success } from "./run";
import { openCurrent } from "./state-lock";

export async function executeCode(run: Run, operation: CodeOperation): Promise<Success> {
  const { plan, stack, vault } = run;
  const { branch } = operation;
  const repository = (await stack.code("editing"))?.configuration.tree.repository;
  if (!repository || !plan.request) throw stale("the stack no longer has a repository");
  const { changeRequest, ...destination } = await stack.branchTarget();
  const { project, base } = plan.changeRequest ?? {};
  const approved = changeRequest?.forge.project === project && changeRequest?.base === base ? changeRequest : undefined;
  // A token that appeared after the approval must not turn a local branch into a push.
  const target = destination.local && !approved ? { ...destination, push: undefined } : destination;

  let commit = lastData<{ commit: string }>(run, "branch")?.commit;
  if (!commit || (await findBranch(repository, target, branch)) !== commit) {
    await run.step("check", "Check that the cloud and the code are as approved");
    const { state } = await openCurrent(run, await (await openStore(stack.source)).read());
    await recheck(plan, () =>
      draftRequest({ id: plan.id, stack, state, vault, access: "read", depth: plan.depth }, plan.request!),
    );
    const parent = await repository.tree(operation.commit);
    commit = await createCommit(repository, {
      parent: operation.commit,
      files: Object.fromEntries(
        operation.files.map(({ path, splices }) => [path, applySplices(readText(parent, path) ?? "", splices)]),
      ),
      message: operation.message,
      author: target.author,
      date: new Date(plan.createdAt),
    });
    await run.step("branch", `${target.push ? "Push" : "Create"} the branch ${branch}`, { commit });
    await publishBranch(repository, target, branch, commit);
  }
  await run.cleanupStep("verify", "Read the branch back");
  if ((await findBranch(repository, target, branch)) !== commit) {
    throw new UserError(`The branch ${branch} does not hold the commit that Suture made.`, "conflict");
  }

  const done = {
    message: `Committed ${commit.slice(0, 7)} on the branch ${branch}. Merge it to finish.`,
    branch,
    commit,
  };
  if (!approved) {
    if (plan.changeRequest) run.remark("No request was opened: its token or its base branch is no longer set.");
    return done;
  }
  await run.cleanupStep("change-request", `Open a ${approved.forge.kind === "github" ? "pull" : "merge"} request`);
  try {
    const body = operation.message.slice(operation.message.indexOf("\n\n") + 2);
    return { ...done, changeRequestUrl: await openChangeRequest(approved, { branch, title: plan.title, body }) };
  } catch (error) {
    if (!isUserError(error)) throw error;
    run.remark(error.message);
    return done;
  }
}
