/** All that a review writes to the forge: one comment, and a commit status. */
import { ForgeRefusal } from "../../git/forge/send";
import type { ChangeRequest, CommitStatus } from "../../git/forge/types";
import { formatComment, markerLine } from "../../review/comment";
import { countsOf, headlineOf } from "../../review/wording";
import { sha256 } from "../../secrets/encryption";
import { repositoryConfigOf } from "../connections/stored";
import type { Review } from "../db/client";
import { db, runtime } from "../runtime";
import type { Connection } from "./connection";
import { type LinkedItem, type LinkedResult, resultsOf } from "./results";

const MAX_DESCRIPTION_LENGTH = 140;

const pageOf = ({ id }: Review): string => `${runtime().config.url}/reviews/${id}`;

/** For `catch`: lets the forge say no, but not that we must wait. */
function refusedWith<T>(fallback: T, ...statuses: number[]): (error: unknown) => T {
  return (error) => {
    if (error instanceof ForgeRefusal && (statuses.length === 0 || statuses.includes(error.status))) return fallback;
    throw error;
  };
}

/** Without `isDeployed`, no stack deploys from the request's base. Only a comment from before that is still ours. */
export async function postReview(
  connection: Connection,
  review: Review,
  { isDeployed }: { isDeployed: boolean },
): Promise<void> {
  if (!isDeployed && !review.commentId) return;
  const stacks = await resultsOf(db(), review.id);
  const { undoes, failed } = countsOf({ stacks });
  const state = undoes > 0 ? "failure" : failed > 0 ? "error" : "success";
  // A token may be allowed one of the two and not the other.
  const refusal = await postComment(connection, review, stacks, isDeployed).catch((error: unknown) =>
    refusedWith(error)(error),
  );
  if (isDeployed) await postStatus(connection, review, state, headlineOf({ stacks }));
  if (refusal) throw refusal;
}

/** Says that the review has begun, or could not be made. The review goes on even if the forge refuses that. */
export async function postWithoutReview(
  connection: Connection,
  review: Review,
  state: "pending" | "error",
): Promise<void> {
  const text =
    state === "pending" ? "Comparing with what is live." : "Not checked: the review failed, and will be tried again.";
  await postStatus(connection, review, state, text).catch(refusedWith(undefined));
}

async function postStatus(
  { repository, client }: Connection,
  review: Review,
  verdict: CommitStatus["state"],
  text: string,
): Promise<void> {
  const { branch, reviews } = repositoryConfigOf(repository);
  // On GitLab, any state but success holds a merge up.
  if (verdict === "pending" && !reviews?.blocks) return;
  const isWaived = verdict !== "success" && !reviews?.blocks;
  const status: CommitStatus = {
    // A status belongs to a commit, which may be in requests to several branches.
    name: review.base === branch ? "suture/review" : `suture/review (${review.base})`,
    state: isWaived ? "success" : verdict,
    description: (isWaived ? `Warning only. ${text}` : text).slice(0, MAX_DESCRIPTION_LENGTH),
    url: pageOf(review),
  };
  const postedStatus = sha256(JSON.stringify([review.head, status]));
  const where = { id: review.id };
  if (await db().review.count({ where: { ...where, postedStatus } })) return;
  await client.setStatus(review as ChangeRequest, status);
  await db().review.updateMany({ where, data: { postedStatus } });
}

async function postComment(
  { repository, client }: Connection,
  review: Review,
  stacks: LinkedResult[],
  mayRecover: boolean,
): Promise<void> {
  const { id, number, head } = review;
  const { url } = runtime().config;
  // Two installations, or two entries for one project, may share a token.
  const marker = `suture-review:${sha256(`${url} ${repository.name}`).slice(0, 12)}`;
  const whole = { formatVersion: 1, base: stacks[0]?.baseCommit ?? review.base, head, stacks } as const;
  const options = {
    marker,
    hideValues: stacks.length > 0 && !(await client.isPrivate().catch(refusedWith(false))),
    linkOf: (_stack: unknown, { findingId }: LinkedItem) =>
      findingId ? `${url}/findings/${findingId}` : pageOf(review),
  };
  const body = formatComment(whole, { ...options, always: true })!;

  const edit = async (commentId?: string | null): Promise<string | undefined> =>
    commentId
      ? client.editComment(number, commentId, body).then(() => commentId, refusedWith(undefined, 403, 404))
      : undefined;
  // Anyone can copy the marker into a comment of their own.
  const recover = async (): Promise<string | undefined> => {
    const marked = (await client.comments(number)).filter((comment) => comment.body.startsWith(markerLine(marker)));
    const self = marked.length > 0 && (await client.userId());
    return marked.find(({ authorId }) => authorId === self)?.id;
  };
  const commentId =
    (await edit(review.commentId)) ??
    (mayRecover ? await edit(await recover()) : undefined) ??
    (formatComment(whole, options) ? await client.addComment(number, body) : null);
  await db().review.updateMany({ where: { id }, data: { commentId } });
}
