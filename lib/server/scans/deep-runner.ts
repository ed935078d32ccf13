import type { Access } from "../../clouds";
import { workerEnvironment } from "../../readers/plan/worker-environment";
import { accountFor } from "../../stack/connect";
import { providerUses } from "../../stack/provider-uses";
import type { Runner, StackCode } from "../../stack/types";
import type { State } from "../../terraform/state";
import { openAccounts } from "../connections/account-sessions";
import { withHost } from "../connections/cluster-hosts";
import { accountOf } from "../connections/stored";
import type { Stack } from "../db/client";
import { cacheDir, db } from "../runtime";
import { settingsOf } from "../stacks/settings";
import { handedSettings } from "./deep-providers";

/** How this worker runs a stack's binary: with the credentials of that stack's accounts, and no others. */
export async function runnerFor(stack: Stack, state: State, access: Access, code?: StackCode): Promise<Runner> {
  const { binary, providers } = settingsOf(stack);
  // A default provider comes before its aliases, which usually assume a role from it.
  const uses = providerUses(state).toSorted((left, right) => left.key.split(".").length - right.key.split(".").length);
  const { accounts, close } = await openAccounts();
  const used = await Promise.all(uses.map((use) => accountFor(use, accounts, providers))).finally(close);
  const ids = [
    ...used.map((account) => account?.id),
    ...Object.values(providers).map(({ accountId }) => accountId),
  ].filter((id) => id != null);
  const rows = await db().account.findMany({ where: { id: { in: ids } } });
  const inOrder = ids.flatMap((id) => rows.filter((row) => row.id === id));
  const env = await workerEnvironment(inOrder.map(accountOf).map(withHost), access);
  const handed = code && (await handedSettings({ state, code, accounts, choices: providers, access }));
  return { binary, cacheDir: cacheDir("terraform"), env, handed };
}
