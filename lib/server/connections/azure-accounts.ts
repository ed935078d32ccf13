import pLimit from "p-limit";
import { z } from "zod";
import { isUserError } from "../../base/user-error";
import type { ConfigOf } from "../../clouds";
import { listSubscriptions } from "../../clouds/azure/tenant";
import { action, id } from "../access/operation";
import { db } from "../runtime";
import { saveAccount } from "./accounts";
import { accountOf, requireAccount } from "./stored";
import { withinTestLimit } from "./time-limit";

/**
 * Adds each subscription that an account's credentials can read, with a copy of that account's settings. Where its
 * write credentials have no role, the new account only scans.
 */
export const addAzureSubscriptions = action("administer", z.object({ accountId: id }), async (actor, { accountId }) => {
  const model = accountOf(await requireAccount(accountId));
  const subscriptions = await withinTestLimit("account", () => listSubscriptions(model));
  const existing = await db().account.findMany();
  const names = new Set(existing.map(({ name }) => name));
  return pLimit(8).map(subscriptions, async ({ id: cloudId, name: wanted }) => {
    const present = existing.find((row) => (accountOf(row).config as ConfigOf<"azure">).subscriptionId === cloudId);
    if (present) return { cloudId, name: present.name, outcome: "present" as const, problem: undefined };

    const name = names.has(wanted) ? `${wanted} (${cloudId})` : wanted;
    names.add(name);
    const config = { ...(model.config as ConfigOf<"azure">), subscriptionId: cloudId };
    const problemSaving = (changes: Partial<Parameters<typeof saveAccount>[1]>): Promise<string | undefined> =>
      saveAccount(actor, { name, config, secrets: model.secrets, ...changes }).then(
        () => undefined,
        (error: unknown) => (isUserError(error) ? error.message : Promise.reject(error)),
      );
    const problem = await problemSaving({});
    if (!problem) return { cloudId, name, outcome: "added" as const, problem };
    if (config.write && !(await problemSaving({ config: { ...config, write: undefined } })))
      return { cloudId, name, outcome: "added" as const, problem: `It only scans. ${problem}` };
    await saveAccount(actor, { name, config, secrets: model.secrets, verify: false });
    return { cloudId, name, outcome: "unreachable" as const, problem };
  });
});
