import { cloudOf } from "../../clouds";
import type { Comparison } from "../../scan/types";
import { Links } from "../../stack/connections";
import { providerKey, providerUses } from "../../stack/provider-uses";
import type { Connector } from "../../stack/types";

/**
 * Gives an account to each resource whose attributes name none, such as a cluster's objects. A plan does not say where
 * it read them, and without this a role that is limited to the stack's other accounts would cover them.
 */
export async function addProviderAccounts(
  { state, evaluation, resources }: Comparison,
  connect: Connector,
): Promise<void> {
  const links = new Links(providerUses(state!, evaluation), connect);
  for (const { result, instance } of resources) {
    const cloud = instance && !result.account && cloudOf(instance.type);
    const link = cloud && (await links.open(providerKey(instance.provider), cloud, {}));
    if (link && "account" in link) result.account = link.account;
  }
}
