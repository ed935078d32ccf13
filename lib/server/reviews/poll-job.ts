/** Keeps our list of requests the same as the forge's. A webhook only brings the next look forward. */
import { withSignal } from "../../base/cancel";
import { isUserError } from "../../base/user-error";
import type { ChangeRequest } from "../../git/forge/types";
import type { Review } from "../db/client";
import { describeFailure } from "../failure";
import type { Job } from "../jobs/job";
import { db, transaction } from "../runtime";
import { connect, type Connection, notPaused, pauseFor } from "./connection";
import { queueReviews } from "./queue";

const POLL_EVERY_MS = 2 * 60_000;

export const forgePollJob: Job = {
  name: "forge-poll",
  concurrency: () => 4,
  interruptible: true,
  async due() {
    const due = await db().forgePoll.findMany({ where: { dueAt: { lte: new Date() }, ...notPaused() } });
    return due.map(({ repositoryId }) => repositoryId);
  },
  async run(repositoryId, signal) {
    const where = { repositoryId };
    // Before the look, so that a webhook that arrives during it brings about another.
    const { count } = await db().forgePoll.updateMany({
      where: { ...where, dueAt: { lte: new Date() }, ...notPaused() },
      data: { dueAt: new Date(Date.now() + POLL_EVERY_MS) },
    });
    const repository = await db().repository.findUnique({ where: { id: repositoryId } });
    if (count === 0 || !repository) return;
    try {
      await withSignal(signal, async () => poll(await connect(repository)));
      await db().forgePoll.updateMany({ where, data: { polledAt: new Date(), error: null } });
    } catch (error) {
      if (signal.aborted || (await pauseFor(error, repositoryId))) return;
      await db().forgePoll.updateMany({ where, data: { error: describeFailure(error).message } });
    }
  },
};

async function poll({ repository: { id: repositoryId }, project, client }: Connection): Promise<void> {
  const open = await client.openRequests();
  await db().review.deleteMany({ where: { repositoryId, state: "open", project: { not: project } } });
  const numbers = open.map(({ number }) => number);
  const rows = await db().review.findMany({ where: { repositoryId, project, state: "open" } });
  for (const request of open) {
    const key = { repositoryId, project, number: request.number };
    const known = rows.find(({ number }) => number === request.number) ?? (await db().review.findFirst({ where: key }));
    if (known) await follow(known, request);
    else await db().review.create({ data: { ...key, ...columnsOf(request), dueAt: new Date() } });
  }
  for (const row of rows.filter(({ number }) => !numbers.includes(number))) {
    const request = await client.request(row.number).catch((error: unknown) => {
      if (isUserError(error) && error.code === "not-found") return { ...row, state: "closed" as const };
      throw error;
    });
    await follow(row, request);
  }
}

/** PostgreSQL cannot store a NUL. */
function columnsOf({ number, title, url, author, state, base, branch, head, isFork }: ChangeRequest): ChangeRequest {
  return { number, title: title.replaceAll("\0", ""), url, author, state, base, branch, head, isFork };
}

/** Stores what the forge says of a request. Gives whether a review of `row` is out of date by that. */
export async function follow(row: Review, request: ChangeRequest): Promise<boolean> {
  const data = columnsOf(request);
  const differs = (key: string): boolean => data[key as keyof ChangeRequest] !== row[key as keyof ChangeRequest];
  if (!Object.keys(data).some(differs)) return false;
  const hasMoved = ["head", "base", "state"].some(differs);
  const where = { id: row.id };
  await transaction(async (tx) => {
    if (data.state !== "open")
      return tx.review.updateMany({ where, data: { ...data, dueAt: null, endedAt: new Date() } });
    await tx.review.updateMany({ where, data: { ...data, endedAt: null, ...(hasMoved && { reviewedHead: null }) } });
    if (hasMoved) await queueReviews(tx, where);
  });
  return hasMoved;
}
