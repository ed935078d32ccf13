/** A stack's choice of account outlasts the account, so that no other account is read in its place unasked. */
import type { Actor } from "../access/roles";
import { audit } from "../audit/record";
import { type Account, toJson, type Tx } from "../db/client";
import { settingsOf } from "../stacks/settings";

type Identity = Pick<Account, "name"> & Partial<Pick<Account, "cloud" | "cloudId">>;

/** By id, those of `ids` that were removed. The audit log is the one place that still knows what they were. */
export async function removedAccounts(tx: Tx, ids: (string | null)[]): Promise<Map<string, Identity>> {
  const entries = await tx.auditEntry.findMany({
    where: { targetId: { in: ids.filter((id) => id !== null) }, action: { startsWith: "account." } },
    orderBy: { at: "asc" },
  });
  const known = new Map<string, Identity>();
  for (const { targetId, target, detail } of entries) {
    const { cloud, cloudId } = (detail ?? {}) as Partial<Identity>;
    const before = known.get(targetId!);
    known.set(targetId!, { name: target, cloud: cloud ?? before?.cloud, cloudId: cloudId ?? before?.cloudId });
  }
  const removed = entries.filter(({ action }) => action === "account.removed");
  return new Map(removed.map(({ targetId }) => [targetId!, known.get(targetId!)!]));
}

function isSame(removed: Identity, account: Account): boolean {
  if (removed.cloud && removed.cloud !== account.cloud) return false;
  return removed.cloudId && account.cloudId ? removed.cloudId === account.cloudId : removed.name === account.name;
}

/** Gives an account that is added back to the stacks that had chosen it. */
export async function restoreChoices(tx: Tx, actor: Actor, account: Account): Promise<void> {
  const stacks = await tx.stack.findMany({
    where: { kind: "terraform" },
    select: { id: true, name: true, settings: true },
  });
  const chosen = stacks.flatMap((stack) =>
    Object.values(settingsOf(stack).providers).map(({ accountId }) => accountId),
  );
  const removed = await removedAccounts(tx, [...new Set(chosen)]);
  const earlierIds = [...removed].filter(([, identity]) => isSame(identity, account)).map(([id]) => id);
  for (const stack of stacks) {
    const settings = settingsOf(stack);
    const choices = Object.values(settings.providers).filter(({ accountId }) => earlierIds.includes(accountId ?? ""));
    if (choices.length === 0) continue;
    for (const choice of choices) choice.accountId = account.id;
    await tx.stack.update({ where: { id: stack.id }, data: { settings: toJson(settings) } });
    await audit(tx, actor, "stack.changed", stack, { accountAddedBack: account.name });
  }
}
