import { cloudOf, type Place, placeOf } from "../clouds";
import type { DeclaredProvider, DeclaredResource, Evaluation } from "../code/hcl/types";
import { text } from "../drift/attributes";
import { knownText } from "../drift/declared";
import type { State, StateInstance } from "../terraform/state";
import type { ProviderUse } from "./types";

/** The provider block's argument for a custom API address, where it has just one. */

export function providerKey({ module, name, alias }: { module?: string; name: string; alias?: string }): string {
  return [module, name, alias].filter(Boolean).join(".");
}

export function declaredProviderKey({ provider, type }: DeclaredResource): string {
  return provider ? providerKey(provider) : type.split("_")[0]!;
}

/** The provider configurations that a state, and the code if given, use in the clouds that Suture reads. */
export function providerUses(state: State, evaluation?: Evaluation): ProviderUse[] {
  const groups = new Map<string, StateInstance[]>();
  for (const instance of state.instances.values()) {
    if (!cloudOf(instance.type)) continue;
    const key = providerKey(instance.provider);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(instance);
  }

  const uses = new Map<string, ProviderUse>();
  for (const [key, instances] of groups) {
    const managed = instances.filter(({ mode }) => mode === "managed");
    const places = managed.map(({ type, attributes }) => placeOf(type, attributes));
    const caller = instances.find(({ type }) => type === "aws_caller_identity");
    const presence = managed[0] && evaluation?.find(managed[0].address);
    const block =
      (presence && "resource" in presence && presence.resource?.provider) ||
      evaluation?.providers.find((provider) => providerKey(provider) === key);
    const declared = settingsOf(block);
    uses.set(key, {
      ...declared,
      key,
      cloud: cloudOf(instances[0]!.type)!,
      resources: managed.length,
      account: commonest(places, "account") ?? (text(caller?.attributes.account_id) || declared.account),
      region: commonest(places, "region") ?? declared.region,
    });
  }
  for (const block of evaluation?.providers ?? []) {
    const [key, cloud] = [providerKey(block), cloudOf(`${block.name}_`)];
    if (cloud && !uses.has(key)) uses.set(key, { ...settingsOf(block), key, cloud, resources: 0 });
  }
  return [...uses.values()];
}

function settingsOf(block: DeclaredProvider | undefined): Omit<ProviderUse, "key" | "cloud" | "resources"> {
  const roleArn = knownText(block, "assume_role", 0, "role_arn");
  return {
    account: roleArn?.split(":")[4] ?? knownText(block, "project"),
    region: knownText(block, "region"),
    profile: knownText(block, "profile"),
    roleArn,
    externalId: knownText(block, "assume_role", 0, "external_id"),
  };
}

function commonest(places: Place[], part: keyof Place): string | undefined {
  const counts = new Map<string, number>();
  for (const { [part]: value } of places) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, left], [, right]) => right - left)[0]?.[0];
}
