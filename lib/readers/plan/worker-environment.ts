/** What a worker's child may see: one stack's credentials, and none of the worker's own settings or secrets. */
import { type Environment, PROXY_VARIABLES, variablesMatching } from "../../base/environment";
import { UserError } from "../../base/user-error";
import { type Access, type Account, cloudModule } from "../../clouds";

/** Providers take one set of credentials for each cloud from the environment, so the first account of each is used. */
export async function workerEnvironment(accounts: Account[], access: Access = "read"): Promise<Environment> {
  const firsts = accounts.filter(
    ({ config }, index) => accounts.findIndex((it) => it.config.cloud === config.cloud) === index,
  );
  const credentials = await Promise.all(firsts.map((account) => credentialsOf(account, access)));
  const inherited = { ...variablesMatching(/^(PATH|TF_CLI_CONFIG_FILE)$/), ...variablesMatching(PROXY_VARIABLES) };
  // The machine's own role stays out of reach, whichever clouds the stack uses.
  return Object.assign(inherited, { AWS_EC2_METADATA_DISABLED: "true" }, ...credentials);
}

async function credentialsOf(account: Account, access: Access): Promise<Environment> {
  if (!account.config[access])
    throw new UserError("This account has no write credentials. An admin can add them in its settings.", "forbidden");
  return cloudModule(account.config.cloud).terraformEnvironment(account, access);
}
