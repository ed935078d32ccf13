import { accountRegionOf } from "../../clouds";
import { ClaimIndex, otherManagers } from "../../stack/ownership";
import { providerKey, providerUses } from "../../stack/provider-uses";
import type { InstanceAddress } from "../../terraform/address";
import type { Planning } from "./planning";
import type { Draft, Plan } from "./schema";

/** The resources of a repair that another state manages too. Its next apply may undo the repair, or be undone by it. */
export async function managedElsewhere({ stack, state }: Planning, { subjects }: Draft): Promise<Plan["alsoManaged"]> {
  const theirs = new ClaimIndex();
  theirs.add(await stack.others(state));
  const uses = providerUses(state);
  const found = subjects.flatMap(({ address }) => {
    const instance = state.instances.get(address as InstanceAddress);
    if (!instance) return [];
    const use = uses.find(({ key }) => key === providerKey(instance.provider));
    const { account = use?.account, region = use?.region } = accountRegionOf(instance.type, instance.attributes);
    const by = otherManagers(instance, { account, region }, theirs);
    return by.length > 0 ? [{ address, by }] : [];
  });
  return found.length > 0 ? found : undefined;
}
