import { UserError } from "../../base/user-error";
import { text } from "../../drift/attributes";
import type { Account } from "../account";
import { openArm } from "./arm";

/** The subscriptions in use that the account's read credentials have a role in. */
export async function listSubscriptions(account: Account): Promise<{ id: string; name: string }[]> {
  if (account.config.cloud !== "azure") throw new UserError("Choose an Azure account to list subscriptions from.");
  const arm = openArm(account);
  return (await arm.list("subscriptions?api-version=2022-12-01"))
    .filter(({ state }) => state !== "Disabled" && state !== "Deleted")
    .map(({ subscriptionId, displayName }) => ({
      id: text(subscriptionId).toLowerCase(),
      name: text(displayName) || text(subscriptionId),
    }));
}
