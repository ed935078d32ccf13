import { UserError } from "../../base/user-error";
import type { Account } from "../account";
import { CloudError, createTransport } from "../transport";
import type { Aws } from "./api";
import { connectAws } from "./driver";

const ALONE = "This account is in no organization. Choose the management account, or list the ids by hand.";

export interface OrganizationAccount {
  id: string;
  name: string;
}

/** The active accounts of the organization that `account` manages, or is a delegated administrator of. */
export async function listOrganizationAccounts(account: Account): Promise<OrganizationAccount[]> {
  if (account.config.cloud !== "aws") throw new UserError("Choose an AWS account to list an organization from.");
  const driver = connectAws(account, "read", createTransport({}));
  try {
    const api = driver.api({
      identity: await driver.identity(),
      region: "",
      bulk: false,
      memo: (_, load) => load(),
    }) as Aws;
    const members = await api.all("organizations", "ListAccounts", {}, (page) => page.Accounts);
    if (members.length === 0) throw new UserError(ALONE);
    return members
      .filter((one) => (one.State ?? one.Status) === "ACTIVE")
      .map((one) => ({ id: one.Id!, name: one.Name ?? one.Id! }));
  } catch (error) {
    if (!(error instanceof CloudError) || error.reply.code !== "AWSOrganizationsNotInUseException") throw error;
    throw new UserError(ALONE, "invalid", { cause: error });
  }
}
