import { withSignal } from "../../base/cancel";
import { repositoryConfigOf } from "../connections/stored";
import type { Prisma, Review } from "../db/client";
import { describeFailure } from "../failure";
import type { Job } from "../jobs/job";
import { db } from "../runtime";
import { connect, type Connection, notPaused, pauseFor } from "./connection";
import { follow } from "./poll-job";
import { postReview, postWithoutReview } from "./post";
import { storeResults } from "./results";
import { reviewStacks, stacksDeployedFrom } from "./review-stacks";

const FORK = "It comes from a fork, and this repository's settings leave those out.";

const due = (): Prisma.ReviewWhereInput => ({ dueAt: { lte: new Date() }, repository: { forgePoll: notPaused() } });
const nextTry = (failures: number): Date => new Date(Date.now() + Math.min(2 ** failures, 60) * 60_000);

export const requestReviewJob: Job = {
  name: "request-review",
  concurrency: () => 2,
  interruptible: true,
  async due() {
    const reviews = await db().review.findMany({ where: due(), select: { id: true }, orderBy: { dueAt: "asc" } });
    return reviews.map(({ id }) => id);
  },
  async run(id, signal) {
    const review = await db().review.findFirst({ where: { id, ...due() }, include: { repository: true } });
    if (!review) return;
    const { repository, round, failures, dueAt } = review;
    // Once another review has been asked for, the row is that one's.
    const update = (data: Prisma.ReviewUpdateManyMutationInput, where?: Prisma.ReviewWhereInput) =>
      db().review.updateMany({ where: { id, round, state: "open", ...where }, data });
    // Counted as failed in advance, so that a branch which kills the worker does not do so again at once.
    await update({ failures: failures + 1, dueAt: nextTry(failures) });
    try {
      const ending = await withSignal(signal, async () => carryOut(review, await connect(repository), signal));
      if (ending) await update({ message: null, ...ending, failures: 0, dueAt: null });
    } catch (error) {
      if (signal.aborted || (await pauseFor(error, repository.id))) return void (await update({ failures, dueAt }));
      await update({ message: describeFailure(error).message });
      await update({ status: "failed" }, { status: "queued" });
    }
  },
};

/** Undefined when the request has moved on, and what was found is of no use. */
async function carryOut(
  review: Review,
  connection: Connection,
  signal: AbortSignal,
): Promise<{ status: "done" | "skipped"; message?: string } | undefined> {
  const { repository, client, project } = connection;
  const { id, number, base, head } = review;
  const isSuperseded = async (): Promise<boolean> => follow(review, await client.request(number));
  if (review.project !== project) return undefined;
  if (review.isFork && !repositoryConfigOf(repository).reviews?.forks) {
    await storeResults(review, []);
    return { status: "skipped", message: FORK };
  }
  if (await isSuperseded()) return undefined;

  const stacks = await stacksDeployedFrom(repository, base);
  if (review.status !== "unposted") {
    const isFirst = stacks.length > 0 && review.reviewedHead !== head;
    if (isFirst && review.failures === 0) await postWithoutReview(connection, review, "pending");
    const results = await reviewStacks(connection, review, stacks, signal).catch(async (error: unknown) => {
      if (isFirst && !signal.aborted) await postWithoutReview(connection, review, "error");
      throw error;
    });
    if (!(await storeResults(review, results)) || (await isSuperseded())) return undefined;
  }
  // Reviews may have been turned off meanwhile, and their rows with them.
  if (!(await db().review.count({ where: { id } }))) return undefined;
  await postReview(connection, review, { isDeployed: stacks.length > 0 });
  return stacks.length > 0 ? { status: "done" } : { status: "skipped", message: `No stack deploys from ${base}.` };
}
