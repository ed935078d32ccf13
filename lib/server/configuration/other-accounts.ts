/** Checks a file's accounts of other providers against those providers' schemas, and gives each its id. */
import { isDeepStrictEqual } from "node:util";
import { isUserError } from "../../base/user-error";
import type { ConfigOf } from "../../clouds";
import { secretPathsIn } from "../../stack/other-account-fields";
import { accessesOf, checkSettings, loadProvider, newAccountId, takenAccountIds } from "../connections/other-accounts";
import { accountOf } from "../connections/stored";
import type { Connections } from "./connections";
import type { YamlFile } from "./document";

/** `allowed` are the providers that the file itself allows. */
export async function settleOtherAccounts(
  file: YamlFile,
  accounts: Connections["accounts"],
  allowed: string[],
): Promise<void> {
  const taken = await takenAccountIds();
  for (const [index, { name, row, config, secrets }] of accounts.entries()) {
    if (config.cloud !== "other") continue;
    // An entry has its configuration at its top.
    const refusal = ([first, ...rest]: string[], message: string): Error =>
      file.error(["accounts", index, ...(first === "config" ? rest : [first!, ...rest])], message);

    const stored = row && accountOf(row);
    const storedId = (stored?.config as ConfigOf<"other"> | undefined)?.id;
    if (config.id && config.id !== storedId && taken.includes(config.id))
      throw refusal(["id"], `Another account has the id ${config.id}. Leave it out.`);
    config.id ??= storedId ?? newAccountId(config.source, name, taken);
    taken.push(config.id);
    if (isDeepStrictEqual({ config, secrets }, stored)) continue;

    const provider = await loadProvider(config, allowed).catch((error: unknown) => {
      throw isUserError(error) ? refusal(["source"], error.message) : error;
    });
    for (const access of accessesOf(config)) {
      const [secret] = secretPathsIn(provider.fields, config[access]!.settings);
      const advice = `Give it under secrets.${access}.settings, as { env: NAME } or { file: PATH }.`;
      if (secret) throw refusal([access, "settings", ...secret], `${secret.join(".")} is a secret. ${advice}`);
    }
    checkSettings({ config, secrets }, provider, refusal);
  }
}
