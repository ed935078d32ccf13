import { isUserError, UserError } from "../../../base/user-error";
import type { Repository } from "../../../git/repository";
import { readText } from "../../../git/source-tree";
import { type Halt, stale } from "../../execute/run";
import { hashOf } from "../../plan/fingerprint";
import { draftRequest } from "../../plan/planner";
import { compareTargets, resolveTarget, type Planning } from "../../plan/planning";
import { recheck } from "../../plan/recheck";
import type { CodeOperation, Draft, Plan } from "../../plan/schema";
import { applySplices, CodeChange } from "./change";
import { codeDraft } from "./draft";
import { prove } from "./proof/prove";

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
  const planning: Planning = { ...given, id: plan.id, access: "read", depth };
  await recheck(plan, async () => {
    if (plan.kind === "accept" && !plan.handEdits) return provedAsStored(planning, plan, operation);
    const draft = await draftRequest(planning, plan.request!);
    return { ...draft, operation: { ...(draft.operation as CodeOperation), commit: operation.commit } };
  });
  return commit;
}

export function branchHasMoved({ branch, commit }: CodeOperation): Halt {
  return stale(`the branch ${branch} has moved on from ${commit.slice(0, 7)}`);
}

/** An earlier release may have chosen another edit than this one would, so its own is put to the proof. */
async function provedAsStored(planning: Planning, plan: Plan, operation: CodeOperation): Promise<Draft> {
  const code = await planning.stack.code("editing");
  let change = await CodeChange.open(code);
  for (const { path, splices } of operation.files) {
    change = change.touching(path);
    change = change.writing(path, applySplices(change.text(path), splices));
  }
  const addresses = plan.request!.targets.map(({ target }) => resolveTarget(planning.state, target));
  const resources = await compareTargets(planning, code, addresses);
  const subjects = plan.subjects.map((subject, at) => {
    const now = resources[at]!.differences.filter(({ field }) => subject.changes.some((one) => one.field === field));
    return { ...subject, changes: now.map(({ field, declared, live }) => ({ field, from: declared, to: live })) };
  });
  if (hashOf(subjects) !== hashOf(plan.subjects)) return { ...plan, subjects };
  const settled = subjects.flatMap(({ changes }, at) =>
    changes.map(({ field }) => ({ address: addresses[at]!, field })),
  );
  const proof = await prove(planning, change, settled, { mayBeShared: true });
  if ("why" in proof) throw new UserError(proof.why);
  const { shared } = await codeDraft(planning, code!, {
    change,
    subjects,
    title: plan.title,
    explanation: "",
    warnings: [],
  });
  return { ...plan, shared };
}

async function firstChanged(repository: Repository, operation: CodeOperation, head: string) {
  const planned = await repository.tree(operation.commit).catch((error: unknown) => {
    const isGone = isUserError(error) && error.code === "not-found";
    throw isGone ? stale(`the repository no longer has the commit ${operation.commit.slice(0, 7)}`) : error;
  });
  const newest = await repository.tree(head);
  return operation.files.find(({ path }) => readText(planned, path) !== readText(newest, path))?.path;
}
