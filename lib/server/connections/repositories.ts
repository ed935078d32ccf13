import { z } from "zod";
import { UserError } from "../../base/user-error";
import { type RemoteRefs, requireRef, testRemote } from "../../git/mirror";
import { type Remote, remoteSecretsSchema } from "../../git/remote";
import { newToken } from "../../secrets/encryption";
import { action, byId, confirmed, id, name, nothing, query } from "../access/operation";
import { checkField, requireConfirmation } from "../access/refusal";
import type { Actor } from "../access/roles";
import { allowedStacks, notFound, type StackIds } from "../access/scope";
import { audit } from "../audit/record";
import { type Prisma, type Repository, toJson } from "../db/client";
import { withUniqueName } from "../db/unique-name";
import { followSettings } from "../reviews/queue";
import { cacheDir, db, runtime, seal, transaction } from "../runtime";
import { deleteStacks } from "../stacks/removal";
import { repositoryEditWarnings } from "./dependents";
import { mergeSecrets, secretNames } from "./secrets";
import { remoteOf, repositoryConfigOf, repositoryConfigSchema } from "./stored";
import { withinTestLimit } from "./time-limit";

const repositoryInput = z.object({
  id: id.optional(),
  config: repositoryConfigSchema,
  secrets: remoteSecretsSchema.optional(),
});

export async function requireRepository(id: string): Promise<Repository> {
  const row = await db().repository.findUnique({ where: { id } });
  if (!row) throw notFound("repository");
  return row;
}

/** A repository is seen by whoever sees one of its stacks. */
export function repositoriesVisibleWith(allowed: StackIds): Prisma.RepositoryWhereInput {
  return allowed ? { stacks: { some: { id: allowed } } } : {};
}

export async function requireVisibleRepository(
  actor: Actor,
  id: string,
): Promise<{ repository: Repository; allowed: StackIds }> {
  const allowed = await allowedStacks(actor, "read");
  const repository = await db().repository.findFirst({ where: { id, ...repositoriesVisibleWith(allowed) } });
  if (!repository) throw notFound("repository");
  return { repository, allowed };
}

async function withStoredSecrets({ id, config, secrets }: z.output<typeof repositoryInput>): Promise<Remote> {
  return {
    config: config.remote,
    secrets: mergeSecrets(id ? remoteOf(await requireRepository(id)).secrets : undefined, secrets),
  };
}

async function reach(remote: Remote, branch: string): Promise<RemoteRefs> {
  const refs = await withinTestLimit("repository", () => testRemote(remote));
  await checkField("config.branch", () => requireRef(remote, refs, branch, cacheDir("git")));
  return refs;
}

export const testRepository = action("administer", repositoryInput, async (_actor, input) => {
  const { branches } = await reach(await withStoredSecrets(input), input.config.branch);
  return { branches: branches.length };
});

export const saveRepository = action(
  "administer",
  repositoryInput.extend({ name, confirmed, verify: z.boolean().default(true) }),
  async (actor, input) => {
    const { id, name } = input;
    const before = id ? await requireRepository(id) : undefined;
    // Reviews have a form of their own.
    const config = { reviews: before && repositoryConfigOf(before).reviews, ...input.config };
    const remote = await withStoredSecrets(input);
    if (input.verify) await reach(remote, config.branch);
    if (before) requireConfirmation(input.confirmed, await repositoryEditWarnings(before, config));
    const data = { name, config: toJson(config), sealed: seal(remote.secrets) };
    return withUniqueName("repository", name, async (tx) => {
      const row = await (id ? tx.repository.update({ where: { id }, data }) : tx.repository.create({ data }));
      await followSettings(tx, row.id, config);
      const { branch, reviews } = config;
      await audit(tx, actor, id ? "repository.changed" : "repository.added", row, { branch, reviews });
      return { id: row.id };
    });
  },
);

export const removeRepository = action("administer", byId, async (actor, { id }) => {
  const row = await requireRepository(id);
  await transaction(async (tx) => {
    const user = await tx.stack.findFirst({ where: { repositoryId: id, kind: { not: "pipeline" } } });
    if (user)
      throw new UserError(
        `The stack ${user.name} takes its code from it. Change or remove the repository's stacks first.`,
        "conflict",
      );
    await deleteStacks(tx, actor, { repositoryId: id });
    await tx.repository.delete({ where: { id } });
    await audit(tx, actor, "repository.removed", row);
  });
});

/** The secret is returned this once, and replaces any earlier one. */
export const createWebhookSecret = action("administer", byId, async (actor, { id }) => {
  const row = await requireRepository(id);
  const secret = newToken();
  await transaction(async (tx) => {
    await tx.repository.update({ where: { id }, data: { sealedWebhookSecret: seal(secret) } });
    await audit(tx, actor, "repository.webhook-secret-made", row);
  });
  return { url: `${runtime().config.url}/api/hooks/${id}`, secret };
});

export const repositories = query("administer", nothing, async () => {
  const rows = await db().repository.findMany({
    orderBy: { name: "asc" },
    include: { _count: { select: { stacks: { where: { kind: "terraform" } } } } },
  });
  return rows.map((row) => ({
    id: row.id,
    name: row.name,
    config: repositoryConfigOf(row),
    storedSecrets: secretNames(remoteOf(row).secrets),
    hasWebhook: row.sealedWebhookSecret !== null,
    stacks: row._count.stacks,
  }));
});
