import { z } from "zod";
import { isUserError, UserError } from "../../base/user-error";
import {
  type Access,
  type Account,
  accountConfigSchema,
  accountSecretsSchema,
  type Cloud,
  cloudModule,
  type Identity,
  testConnection,
} from "../../clouds";
import { action, byId, confirmed, id, name, nothing, query } from "../access/operation";
import { fieldError, requireConfirmation } from "../access/refusal";
import { allowedStacks } from "../access/scope";
import { audit } from "../audit/record";
import { toJson } from "../db/client";
import { withUniqueName } from "../db/unique-name";
import { db, seal, transaction } from "../runtime";
import { enqueueScans } from "../scans/enqueue";
import { deleteStacks } from "../stacks/removal";
import { withHost } from "./cluster-hosts";
import { accountEditWarnings } from "./dependents";
import { configureOnce, type LoadedProvider, settleOtherAccount } from "./other-accounts";
import { restoreChoices } from "./removed-accounts";
import { refuseOutsideSandbox } from "./sandbox-guard";
import { mergeSecrets, secretNames } from "./secrets";
import { accountOf, requireAccount } from "./stored";
import { withinTestLimit } from "./time-limit";

const accountInput = z.object({
  id: id.optional(),
  config: accountConfigSchema,
  secrets: accountSecretsSchema.optional(),
});

interface Candidate {
  account: Account;
  /** For an account of another provider. */
  provider?: LoadedProvider;
}

async function withStoredSecrets(
  { id, config, secrets }: z.output<typeof accountInput>,
  name = "",
): Promise<Candidate> {
  refuseOutsideSandbox(config.endpoint);
  const stored = id ? accountOf(await requireAccount(id)) : undefined;
  const merged = mergeSecrets(stored?.secrets, secrets);
  const account = { config, secrets: { read: merged.read, write: config.write ? merged.write : undefined } };
  return config.cloud === "other" ? settleOtherAccount(account, stored, name) : { account };
}

const PURPOSES: Record<Access, string> = { read: "scans", write: "reverts" };

async function identityFor({ account, provider }: Candidate, access: Access): Promise<Identity> {
  try {
    if (provider) await configureOnce(account, access, provider);
    return await testConnection(withHost(account), access);
  } catch (cause) {
    if (!isUserError(cause)) throw cause;
    const message = `The credentials for ${PURPOSES[access]} failed. ${cause.message}`;
    throw fieldError(`config.${access}`, message, cause.code, { cause });
  }
}

async function identities(candidate: Candidate): Promise<{ read: Identity; write?: Identity }> {
  const { read, write } = await withinTestLimit("account", async () => ({
    read: await identityFor(candidate, "read"),
    write: candidate.account.config.write && (await identityFor(candidate, "write")),
  }));
  if (write && write.account !== read.account) {
    throw fieldError(
      "config.write",
      `The credentials for scans belong to ${read.account}, and those for reverts to ${write.account}. Use one account for both.`,
    );
  }
  return { read, write };
}

/** Resolves to whether the account names a queue. */
async function checkQueue(account: Account): Promise<boolean> {
  const { events } = cloudModule(account.config.cloud);
  if (!events?.addressOf(account.config)) return false;
  try {
    await withinTestLimit("account", () => events.open(account).check());
    return true;
  } catch (cause) {
    if (!isUserError(cause)) throw cause;
    throw fieldError("config.events", `The events could not be read. ${cause.message}`, cause.code, { cause });
  }
}

export const testAccount = action("administer", accountInput, async (_actor, input) => {
  const candidate = await withStoredSecrets(input);
  return { ...(await identities(candidate)), readsEvents: await checkQueue(candidate.account) };
});

/** `verify: false` stores an account that cannot be reached yet; each scan checks its identity anyway. */
export const saveAccount = action(
  "administer",
  accountInput.extend({ name, confirmed, verify: z.boolean().default(true) }),
  async (actor, input) => {
    const { id, name } = input;
    const candidate = await withStoredSecrets(input, name);
    const { account } = candidate;
    const { config } = account;
    const cloudId = input.verify ? (await identities(candidate)).read.account : null;
    if (input.verify) await checkQueue(account);
    if (id && cloudId)
      requireConfirmation(input.confirmed, await accountEditWarnings(await requireAccount(id), cloudId));
    const data = { name, cloudId, cloud: config.cloud, config: toJson(config), sealed: seal(account.secrets) };
    return withUniqueName("account", name, async (tx) => {
      const row = await (id ? tx.account.update({ where: { id }, data }) : tx.account.create({ data }));
      await audit(tx, actor, id ? "account.changed" : "account.added", row, { cloud: config.cloud, cloudId });
      await restoreChoices(tx, actor, row);
      return { id: row.id, cloudId };
    });
  },
);

export const removeAccount = action("administer", byId, async (actor, { id }) => {
  const row = await requireAccount(id);
  await transaction(async (tx) => {
    await deleteStacks(tx, actor, { accountId: id });
    await tx.account.delete({ where: { id } });
    await audit(tx, actor, "account.removed", row, { cloud: row.cloud, cloudId: row.cloudId });
  });
});

const inventoryInput = byId.extend({ depth: z.enum(["quick", "full"]).default("full") });

/**
 * Gives the account a stack of its own, whose findings are the resources that no registered state manages. If it has
 * one, this sets its depth.
 */
export const watchUnmanaged = action("administer", inventoryInput, async (actor, { id, depth }) => {
  const row = await requireAccount(id);
  const { whyUnlisted } = cloudModule(row.cloud as Cloud);
  if (whyUnlisted) throw new UserError(whyUnlisted);
  const [subject, name] = [`inventory:${id}`, `unmanaged/${row.name}`];
  const stack = await withUniqueName("stack", name, async (tx) => {
    await audit(tx, actor, "account.inventory-started", row);
    return tx.stack.upsert({
      where: { subject },
      create: { subject, name, kind: "inventory", accountId: id, settings: { depth } },
      update: { settings: { depth } },
    });
  });
  await enqueueScans([stack.id], { trigger: "onboarding", requestedBy: actor.name });
  return { stackId: stack.id };
});

export const accounts = query("administer", nothing, async () => {
  const rows = await db().account.findMany({
    orderBy: { name: "asc" },
    include: { stacks: { select: { id: true } }, lastEvent: true },
  });
  return rows.map((row) => {
    const { config, secrets } = accountOf(row);
    return {
      id: row.id,
      name: row.name,
      cloudId: row.cloudId,
      config,
      lastEventAt: row.lastEvent?.receivedAt,
      storedSecrets: secretNames(secrets),
      canListUnmanaged: !cloudModule(config.cloud).whyUnlisted,
      inventoryStackId: row.stacks[0]?.id,
    };
  });
});

/** By the cloud's own account id. */
export const accountNames = query("read", nothing, async (actor): Promise<Record<string, string>> => {
  const allowed = await allowedStacks(actor, "read");
  const visible = allowed && (await db().tally.groupBy({ by: ["account"], where: { stackId: allowed } }));
  const rows = await db().account.findMany({
    where: { cloudId: visible ? { in: visible.map(({ account }) => account) } : { not: null } },
    select: { cloudId: true, name: true },
  });
  return Object.fromEntries(rows.map((row) => [row.cloudId!, row.name]));
});
