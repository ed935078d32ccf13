import { z } from "zod";
import { UserError } from "../../base/user-error";
import { action, byId, id, type Page, paging, query } from "../access/operation";
import { type Actor, can, type Permission } from "../access/roles";
import { allowedStacks, notFound, type StackIds } from "../access/scope";
import { audit } from "../audit/record";
import { requireRepository, requireVisibleRepository } from "../connections/repositories";
import { forgeOfRepository, repositoryConfigOf, reviewSettingsSchema } from "../connections/stored";
import { withinTestLimit } from "../connections/time-limit";
import { type Prisma, toJson } from "../db/client";
import { requireFinding } from "../findings/access";
import { db, transaction } from "../runtime";
import { whyNoCommit, WITH_DEPLOYED_REFS } from "./branch-commit";
import { connect, whyUnreachable } from "./connection";
import { followSettings, queueReviews } from "./queue";
import { isAbout, parseResult, resultsOf } from "./results";
import { type ReviewView, viewOf, withStacks } from "./view";

/** A review is seen by whoever sees a stack that it affects. One that affects none takes a role with no limits. */
function visibleWith(stackId?: StackIds): Prisma.ReviewWhereInput {
  return stackId ? { stacks: { some: { stackId } } } : {};
}

async function requireReview(actor: Actor, permission: Permission, id: string) {
  const allowed = await allowedStacks(actor, permission);
  const include = { ...withStacks(allowed), repository: true };
  const row = await db().review.findFirst({ where: { id, ...visibleWith(allowed) }, include });
  if (!row) throw notFound("review");
  return { row, allowed };
}

export const reviews = query(
  "read",
  z.object({ repositoryId: id, state: z.enum(["open", "ended"]).default("open"), ...paging }),
  async (actor, { repositoryId, state, offset, limit }): Promise<Page<ReviewView>> => {
    const allowed = await allowedStacks(actor, "read");
    const where = { repositoryId, state: state === "open" ? state : { not: "open" }, ...visibleWith(allowed) };
    const page = { orderBy: { number: "desc" }, skip: offset, take: limit } as const;
    const [rows, total] = await Promise.all([
      db().review.findMany({ where, include: withStacks(allowed), ...page }),
      db().review.count({ where }),
    ]);
    return { items: rows.map(viewOf), total };
  },
);

export const review = query("read", byId, async (actor, { id }) => {
  const { row, allowed } = await requireReview(actor, "read", id);
  const mayAsk = can(actor, "scan:run") && visibleWith(await allowedStacks(actor, "scan:run"));
  return {
    ...viewOf(row),
    repositoryName: row.repository.name,
    stacks: await resultsOf(db(), id, allowed),
    canRepeat: mayAsk && (await db().review.count({ where: { id, state: "open", ...mayAsk } })) > 0,
  };
});

/** The open requests that would undo a finding's change, or write it into the code. */
export const findingReviews = query("read", byId, async (actor, { id }) => {
  const finding = await requireFinding(actor, "read", id);
  if (finding.resolvedAt) return [];
  const stackId = { in: [finding.stackId] };
  const rows = await db().review.findMany({
    where: { state: "open", ...visibleWith(stackId) },
    include: { ...withStacks(stackId), ...WITH_DEPLOYED_REFS },
    orderBy: { number: "desc" },
  });
  return rows.flatMap((row) => {
    const found = parseResult(row.stacks[0]!);
    const effect = (["undoes", "keeps"] as const).find((list) => found[list].some((item) => isAbout(item, finding)));
    return effect ? [{ ...viewOf(row), effect, takesCommit: !whyNoCommit(row) }] : [];
  });
});

export const reviewAgain = action("scan:run", byId, async (actor, { id }) => {
  const { row } = await requireReview(actor, "scan:run", id);
  if (row.state !== "open") throw new UserError(`That request is ${row.state}.`, "conflict");
  // A pipeline that GitLab has started since lacks the status, even if that is the same.
  await db().review.updateMany({ where: { id }, data: { postedStatus: null } });
  await queueReviews(db(), { id });
});

/** A repository's settings for reviews, and how its forge last answered. */
export const reviewSettings = query("read", byId, async (actor, { id }) => {
  const { repository } = await requireVisibleRepository(actor, id);
  const config = repositoryConfigOf(repository);
  const poll = await db().forgePoll.findUnique({ where: { repositoryId: id } });
  return {
    ...reviewSettingsSchema.parse(config.reviews ?? {}),
    forge: forgeOfRepository(config)?.kind ?? null,
    hasWebhook: repository.sealedWebhookSecret !== null,
    problem: whyUnreachable(repository) ?? poll?.error ?? null,
    polledAt: poll?.polledAt ?? null,
    pausedUntil: poll?.pausedUntil && poll.pausedUntil > new Date() ? poll.pausedUntil : null,
  };
});

export const saveReviewSettings = action(
  "administer",
  reviewSettingsSchema.extend({ id }),
  async (actor, { id, ...settings }) => {
    const row = await requireRepository(id);
    const before = repositoryConfigOf(row);
    if (settings.enabled && !before.reviews?.enabled)
      await withinTestLimit("repository", async () => (await connect(row)).client.isPrivate());
    await transaction(async (tx) => {
      const config = {
        ...repositoryConfigOf(await tx.repository.findUniqueOrThrow({ where: { id } })),
        reviews: settings,
      };
      await tx.repository.update({ where: { id }, data: { config: toJson(config) } });
      await followSettings(tx, id, config);
      await audit(tx, actor, "repository.reviews-changed", row, settings);
    });
  },
);
