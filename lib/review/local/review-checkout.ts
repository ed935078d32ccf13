/** Reviews the commit that is checked out, with the caller's own credentials. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { isUserError, UserError } from "../../base/user-error";
import { isWithin } from "../../code/hcl/eval/expressions/host";
import type { VariableSource } from "../../code/hcl/types";
import { openFolder } from "../../git/folder-tree";
import type { Repository } from "../../git/repository";
import { gitIfAble } from "../../git/run";
import { readText } from "../../git/source-tree";
import { treeAt } from "../../git/submodules";
import { type LocalOptions, localVariables } from "../../stack/local/code";
import { openLocalStack } from "../../stack/local/open";
import { openShared, type Shared, type Sharing } from "../../stack/local/shared";
import type { Stack } from "../../stack/types";
import { affectedRoots, type Root } from "../affected";
import { openBranch } from "../branch";
import { folderOnBranch } from "../branch-code";
import { failedReview, type ReviewOptions, reviewStack, uncheckedReview } from "../review-stack";
import type { Review, StackReview } from "../types";
import { baseCode, type Checkout, refuseCommittedNotes, trustedFile } from "./inputs";

interface Options extends ReviewOptions, Sharing {
  stack: LocalOptions;
}

const [BATCH, AT_ONCE] = [20, 4];
const NEW_ROOT = "The branch adds this root. A review takes backends from the base, so no state was read for it.";
const NO_STATE = "It has no backend block and no local state, so it may be an example or a module.";

/** A `path` below the repository's top limits the review to the roots in it. */
export async function reviewCheckout(path: string, baseRef: string, options: Options): Promise<Review> {
  const { tree: working, dir: within } = await openFolder(path);
  const { repository, commit } = working;
  if (!repository || !commit)
    throw new UserError(`${path} is not in a git repository with commits. Name the branch's checkout.`, "not-found");
  const [branch, edits] = await Promise.all([
    resolveBase(repository, baseRef).then(async (base) => openBranch(await treeAt(working, base), commit)),
    gitIfAble(["status", "--porcelain", "--", "."], { cwd: path }),
  ]);
  if (edits) options.onProgress?.("Warning: changes that are not committed are not reviewed.");
  try {
    const checkout = { branch, working, head: await repository.tree(commit) };
    const { existing, added } = await affectedRoots(branch, (dir) => rootOf(checkout, dir, options.stack));
    const isWanted = (dir: string): boolean => isWithin(within, dir);
    const stacks = await reviewRoots(checkout, existing.filter(isWanted), options);
    for (const dir of added.filter(isWanted)) stacks.push(uncheckedReview(dir, { reason: NEW_ROOT }));
    return { formatVersion: 1, base: branch.base.commit!, head: branch.head, stacks };
  } finally {
    await branch.close();
  }
}

async function resolveBase(repository: Repository, ref: string): Promise<string> {
  const sha = await repository.find(ref);
  if (sha) return sha;
  const advice = (await repository.find(`origin/${ref}`))
    ? `Try origin/${ref}.`
    : (await repository.shallowCommits()).size > 0
      ? "The clone is shallow: fetch the base with its history, or check out with `fetch-depth: 0`."
      : "Check its spelling, or fetch it.";
  throw new UserError(`--base ${ref}: the repository has no such branch, tag or commit. ${advice}`, "not-found");
}

/** A root that lacks a flag's file fails only if the branch affects it. */
function rootOf(checkout: Checkout, dir: string, options: LocalOptions): Root {
  const path = join(checkout.working.folder!, dir);
  const variables = localVariables(path, options, (flag, name): VariableSource => {
    try {
      return trustedFile(checkout, flag, name, path);
    } catch (error) {
      if (isUserError(error)) return { kind: "environment", env: {} };
      throw error;
    }
  });
  return { dir, variables, workspace: options.workspace ?? process.env.TF_WORKSPACE };
}

async function reviewRoots(checkout: Checkout, dirs: string[], options: Options): Promise<StackReview[]> {
  const shared = openShared(options.stack, options);
  const review = async (stack: Stack | StackReview): Promise<StackReview> => {
    if ("stackName" in stack) return stack;
    const onProgress = (message: string): void => options.onProgress?.(`${stack.name}: ${message}`);
    return reviewStack(stack, checkout.branch, { ...options, onProgress });
  };
  try {
    const reviews: StackReview[] = [];
    for (let from = 0; from < dirs.length; from += BATCH) {
      // A listing serves only the stacks whose state was read before it began, so the states come first.
      const opening = dirs.slice(from, from + BATCH).map((dir) => openRoot(checkout, dir, options.stack, shared));
      reviews.push(...(await pLimit(AT_ONCE).map(await Promise.all(opening), review)));
    }
    return reviews;
  } finally {
    shared.close();
  }
}

/** The stack with its state read, or the review of one that has none to read. */
async function openRoot(
  checkout: Checkout,
  dir: string,
  options: LocalOptions,
  shared: Shared,
): Promise<Stack | StackReview> {
  const { branch, working } = checkout;
  const onBranch = folderOnBranch(branch, dir);
  const [before, after] = [join(working.folder!, dir), join(working.folder!, onBranch ?? dir)];
  // What git ignores, such as a local state, may have moved with the folder.
  const path = existsSync(before) ? before : after;
  const readBackendConfig = (name: string): string => {
    const file = trustedFile(checkout, "--backend-config", name, path);
    return file.kind === "file" ? readText(branch.base, file.path)! : file.text;
  };
  try {
    refuseCommittedNotes(checkout, path);
    const code = await baseCode(checkout, dir, path, options);
    const stack = await openLocalStack(path, { ...options, readBackendConfig }, { code, shared });
    // Any other failure is met again where the review asks for the state.
    const failure: unknown = onBranch && (await stack.snapshot().catch((error: unknown) => error));
    const isStateless = !code.configuration.backend && isUserError(failure) && failure.code === "not-found";
    return isStateless ? uncheckedReview(stack.name, { reason: NO_STATE }) : stack;
  } catch (error) {
    if (!isUserError(error)) throw error;
    return failedReview(dir, error.message);
  }
}
