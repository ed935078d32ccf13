import { findBranch } from "../../../git/branch";
import { git } from "../../../git/run";
import { readText } from "../../../git/source-tree";
import type { Stack } from "../../../stack/types";
import type { CodeOperation } from "../../plan/schema";

export type BranchFate = "merged" | "deleted";

/** What became of the branch that holds `commit`. Undefined while it waits for a merge. */
export async function fateOfBranch(
  stack: Stack,
  planId: string,
  { branch, files, extendsBranch }: CodeOperation,
  commit: string,
): Promise<BranchFate | undefined> {
  // A request that was reviewed is one to the branch that the stack deploys from.
  const head = (await stack.code(extendsBranch ? "deployed" : "editing"))?.configuration.tree;
  const repository = head?.repository;
  if (!repository || !head.commit) return undefined;
  // A merge and a rebase keep the commit's message. A squash may keep only its text.
  const search = ["log", "-1", "--format=%H", "--fixed-strings", `--grep=Suture-Surgery: ${planId}`, head.commit, "--"];
  if ((await git(search, { gitDir: repository.gitDir })).trim()) return "merged";
  const edited = (await repository.find(commit)) && (await repository.tree(commit));
  if (edited && files.every(({ path }) => readText(edited, path) === readText(head, path))) return "merged";
  return (await findBranch(repository, await stack.branchTarget(), branch)) ? undefined : "deleted";
}
