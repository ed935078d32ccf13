import { isUserError, UserError } from "../../base/user-error";
import type { Access, ConfigOf } from "../../clouds";
import { overrideFiles } from "../../readers/plan/provider-overrides";
import { secretTexts } from "../../secrets/mask";
import type { ProviderChoices, RegisteredAccount } from "../../stack/connect";
import { evaluateCode } from "../../stack/evaluate";
import { accountSettings } from "../../stack/other-account";
import { blockOf, otherAccountFor, otherProviderGroups, otherProviderUse } from "../../stack/other-provider-pairing";
import { providerRequest } from "../../stack/provider-requests";
import type { HandedSettings, StackCode } from "../../stack/types";
import type { State } from "../../terraform/state";
import { accountOf, requireAccount } from "../connections/stored";

interface Request {
  state: State;
  code: StackCode;
  accounts: RegisteredAccount[];
  choices: ProviderChoices;
  access: Access;
}

/** The settings of the stack's other providers, for a run of Terraform. One that gets none runs as its block says. */
export async function handedSettings({ state, code, accounts, choices, access }: Request): Promise<HandedSettings> {
  const handed: HandedSettings = { files: {}, secrets: [], withheld: [] };
  const groups = otherProviderGroups(state);
  if (groups.length === 0) return handed;
  const evaluation = await evaluateCode(code, state);

  for (const instances of groups) {
    const use = otherProviderUse(instances, evaluation);
    if (Object.hasOwn(choices, use.key) && choices[use.key]!.accountId === null) continue;
    const withhold = (why: string) =>
      handed.withheld.push(`The provider ${use.key} got no settings from Suture. ${why}`);
    const paired = otherAccountFor(use, accounts, choices);
    if ("why" in paired) {
      withhold(paired.why);
      continue;
    }
    const account = accountOf(await requireAccount(paired.id));
    const { read, write } = account.config as ConfigOf<"other">;
    if (access === "write" && !write)
      throw new UserError(`${paired.name} has no settings for reverts. An admin can add them.`, "forbidden");
    const block = blockOf(instances, evaluation);
    if (code.configuration.kind === "terragrunt" || !block || !evaluation.providers.includes(block)) {
      withhold("They can only replace a provider block of a Terraform root module. Put one there, or use full scans.");
      continue;
    }
    try {
      const { installer, pool } = await (await import("../stacks/provider-hosting")).providerHosting(false);
      const installed = await installer.install(
        providerRequest(instances[0]!.provider.source, code.configuration, state),
      );
      const schema = await pool.settingsSchema(installed);
      const { settings, secretSettings, whole } = accountSettings(account, access, installed.version, schema);
      const given = [
        settings,
        read.settings,
        write?.settings,
        account.secrets?.read?.settings,
        account.secrets?.write?.settings,
      ];
      const names = given.flatMap((one) => Object.keys(one ?? {}));
      Object.assign(handed.files, overrideFiles({ block, schema, names, values: whole }));
      handed.secrets.push(...secretTexts([secretSettings], 4));
    } catch (error) {
      if (!isUserError(error)) throw error;
      withhold(error.message);
    }
  }
  return handed;
}
