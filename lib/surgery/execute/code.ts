import { openStore } from "../../backends/backend";
import { UserError, isUserError } from "../../base/user-error";
import { createCommit, findBranch, publishBranch } from "../../git/branch";
import { openChangeRequest } from "../../git/change-request";
import { gitIfAble } from "../../git/run";
import { readText } from "../../git/source-tree";
import type { CodeOperation, Plan } from "../plan/schema";
import { applySplices } from "../remedies/code/change";
import { branchHasMoved, recheckEdit } from "../remedies/code/still-holds";
import { lastData, stale, type Run, type Success } from "./run";
import { openCurrent, patiently } from "./state-lock";

export async function executeCode(run: Run, operation: CodeOperation): Promise<Success> {
  const { plan, stack, vault } = run;
  const { branch, extendsBranch } = operation;
  const repository = (await stack.code(extendsBranch ? "deployed" : "editing"))?.configuration.tree.repository;
  if (!repository) throw stale("the stack no longer has a repository");
  const { changeRequest, ...destination } = await stack.branchTarget();
  const { project, base } = plan.changeRequest ?? {};
  const approved = changeRequest?.forge.project === project && changeRequest?.base === base ? changeRequest : undefined;
  // A token that appeared after the approval must not turn a local branch into a push.
  const target = destination.local && !approved ? { ...destination, push: undefined } : destination;
  // Others push to an existing branch too, maybe right after us.
  const holds = async (tip: string | undefined, commit: string): Promise<boolean> =>
    tip === commit ||
    (!!extendsBranch &&
      !!tip &&
      (await gitIfAble(["merge-base", "--is-ancestor", commit, tip], repository)) !== undefined);

  let commit = lastData<{ commit: string }>(run, "branch")?.commit;
  if (!commit || !(await holds(await findBranch(repository, target, branch), commit))) {
    await run.step("check", "Check that the cloud and the code are as approved");
    const { state } = await openCurrent(run, await patiently(async () => (await openStore(stack.source)).read()));
    const head = await recheckEdit(plan, operation, { stack, state, vault });
    const parent = await repository.tree(head);
    commit = await createCommit(repository, {
      parent: head,
      files: Object.fromEntries(
        operation.files.map(({ path, splices }) => [path, applySplices(readText(parent, path) ?? "", splices)]),
      ),
      message: operation.message,
      author: target.author,
      date: new Date(plan.createdAt),
    });
    await run.step("branch", `${target.push ? "Push" : "Create"} the branch ${branch}`, { commit });
    await publishBranch(repository, target, branch, commit, extendsBranch && head).catch(async (error: unknown) => {
      const tip = extendsBranch ? await findBranch(repository, target, branch) : head;
      if (tip !== commit) throw tip === head ? error : branchHasMoved(operation);
    });
  }
  await run.cleanupStep("verify", "Read the branch back");
  const found = await patiently(() => findBranch(repository, target, branch)).catch((error: unknown) => {
    if (!isUserError(error)) throw error;
    run.remark(`The branch was accepted, but could not be read back. ${error.message}`);
    return commit;
  });
  if (extendsBranch ? found === operation.commit : found !== commit) {
    throw new UserError(`The branch ${branch} does not hold the commit that Suture made.`, "conflict");
  }

  const done = {
    message: `Committed ${commit.slice(0, 7)} on the branch ${branch}. ${whatIsLeft(plan)}`,
    branch,
    commit,
  };
  if (extendsBranch) return { ...done, changeRequestUrl: target.existing?.url };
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

function whatIsLeft({ handEdits = [], leftOut = [], warnings }: Plan): string {
  if (handEdits.length > 0) return `It is not enough to merge it. Edit these by hand too: ${handEdits.join("; ")}.`;
  const isPartial = leftOut.length > 0 || warnings.some((warning) => warning.includes("must be edited by hand"));
  return isPartial ? "It settles only a part of the drift: see what the plan left out." : "Merge it to finish.";
}
