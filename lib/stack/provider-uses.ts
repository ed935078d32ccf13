import { groupBy } from "../base/maps";
import {
  type Cloud,
  type ProviderUsage,
  cloudModule,
  cloudOf,
  type AccountRegion,
  accountRegionOf,
  isContainer,
} from "../clouds";
import { declaredIn } from "../code/hcl/presence";
import type { DeclaredResource, Evaluation } from "../code/hcl/types";
import type { State } from "../terraform/state";
import type { ProviderUse } from "./types";

export function providerKey({ module, name, alias }: { module?: string; name: string; alias?: string }): string {
  return [module, name, alias].filter(Boolean).join(".");
}

export function declaredProviderKey({ provider, type }: DeclaredResource): string {
  return provider ? providerKey(provider) : type.split("_")[0]!;
}

/** The provider configurations that a state, and the code if given, use in the clouds that Suture reads. */
export function providerUses(state: State, evaluation?: Evaluation): ProviderUse[] {
  const inClouds = [...state.instances.values()].filter(({ type }) => cloudOf(type));
  const groups = groupBy(inClouds, ({ provider }) => providerKey(provider));

  const uses = new Map<string, ProviderUse>();
  const usages: (ProviderUsage & { cloud: Cloud })[] = [];
  const usagesOf = (cloud: Cloud, own: ProviderUsage): Pick<ProviderUse, "usages"> => {
    if (!cloudModule(cloud).isRecognized) return {};
    usages.push({ ...own, cloud });
    return { usages: () => [own, ...usages.filter((other) => other.cloud === cloud && other.key !== own.key)] };
  };
  for (const [key, instances] of groups) {
    const managed = instances.filter(({ mode }) => mode === "managed");
    const { cloud, blockAccount, callerAccount } = cloudModule(cloudOf(instances[0]!.type)!);
    const places = managed
      .map(({ type, attributes }) => accountRegionOf(type, attributes))
      .filter(({ account }) => !isContainer(cloud, account));
    const caller = instances.map(({ type, attributes }) => callerAccount?.(type, attributes)).find(Boolean);
    const presence = managed[0] && evaluation?.find(managed[0].address);
    const block =
      declaredIn(presence)?.provider ?? evaluation?.providers.find((provider) => providerKey(provider) === key);
    const declared = (block && blockAccount?.(block)) ?? {};
    uses.set(key, {
      ...declared,
      ...usagesOf(cloud, { key, block, instances }),
      key,
      cloud,
      resources: managed.length,
      account: commonest(places, "account") ?? caller ?? declared.account,
      region: commonest(places, "region") ?? declared.region,
    });
  }
  for (const block of evaluation?.providers ?? []) {
    const [key, cloud] = [providerKey(block), cloudOf(`${block.name}_`)];
    if (cloud && !uses.has(key))
      uses.set(key, {
        ...cloudModule(cloud).blockAccount?.(block),
        ...usagesOf(cloud, { key, block, instances: [] }),
        key,
        cloud,
        resources: 0,
      });
  }
  return [...uses.values()];
}

function commonest(places: AccountRegion[], part: keyof AccountRegion): string | undefined {
  const counts = new Map<string, number>();
  for (const { [part]: value } of places) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, left], [, right]) => right - left)[0]?.[0];
}
