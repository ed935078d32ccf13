/** When Accept may add its commit to a request's own branch, and the code that it then edits. */
import { UserError } from "../../base/user-error";
import { gitIfAble } from "../../git/run";
import type { Stack, StackCode } from "../../stack/types";
import { stale } from "../../surgery/execute/run";
import { repositoryConfigOf } from "../connections/stored";
import type { Prisma } from "../db/client";
import { db } from "../runtime";
import { settingsOf } from "../stacks/settings";

export const WITH_DEPLOYED_REFS = { repository: { include: { stacks: { select: { settings: true } } } } } as const;
type Request = Prisma.ReviewGetPayload<{ include: typeof WITH_DEPLOYED_REFS }>;

const DEPLOYED = "is a default branch or one that a stack deploys from, so a commit there would skip your own review";

export function whyNoCommit({ number, state, isFork, branch, repository }: Request): string | undefined {
  if (state !== "open") return `request ${number} is ${state}`;
  if (isFork) return `request ${number} comes from a fork`;
  const deployed = [repositoryConfigOf(repository).branch, ...repository.stacks.map((stack) => settingsOf(stack).ref)];
  return deployed.includes(branch) ? `${branch} ${DEPLOYED}` : undefined;
}

async function findRequest(id: string, stackId: string): Promise<Request | string> {
  const where = { id, stacks: { some: { stackId } } };
  const request = await db().review.findFirst({ where, include: WITH_DEPLOYED_REFS });
  return request ? (whyNoCommit(request) ?? request) : "no open request that affects this stack has that branch";
}

export async function requireBranchForCommit(reviewId: string, stackId: string): Promise<void> {
  const found = await findRequest(reviewId, stackId);
  if (typeof found === "string") throw new UserError(`The branch cannot take the commit: ${found}.`, "conflict");
}

/** The stack's code at the newest commit of the request's branch. */
export async function codeOfRequest(reviewId: string, stackId: string, stack: Stack): Promise<StackCode> {
  const request = await findRequest(reviewId, stackId);
  if (typeof request === "string") throw stale(request);
  const base = (await stack.code("deployed"))!;
  const mirror = base.configuration.tree.repository!;
  const ref = `refs/heads/${request.branch}`;
  if ((await gitIfAble(["symbolic-ref", "HEAD"], mirror)) === ref) throw stale(`${request.branch} ${DEPLOYED}`);
  const head = await mirror.find(ref);
  if (!head) throw stale(`the branch ${request.branch} has been deleted`);
  const { editableCode } = await import("../../review/editable-code");
  return editableCode(await mirror.tree(head), base, (await stack.snapshot()).state);
}
