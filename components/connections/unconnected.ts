import type { AccountConfig, Cloud } from "@/lib/clouds/account";
import type { DiscoveredState } from "@/lib/server/stacks/discovery";

type Provider = DiscoveredState["providers"][number];

export interface Unconnected extends Pick<Provider, "source" | "account"> {
  cloud: Cloud;
  resources: number;
  states: number;
}

export function isAccountOf({ cloud, source }: Pick<Provider, "cloud" | "source">, config: AccountConfig): boolean {
  return config.cloud === cloud && (config.cloud !== "other" || config.source === source);
}

/** The clouds, accounts and providers that the states use and no account reaches, with the most resources first. */
export function unconnectedIn(
  states: Pick<DiscoveredState, "providers">[],
  accounts: { config: AccountConfig; cloudId: string | null }[],
): Unconnected[] {
  const found = new Map<string, Unconnected>();
  for (const { providers } of states) {
    const counted = new Set<Unconnected>();
    for (const provider of providers) {
      const { cloud, source, account, resources } = provider;
      // An account that has not been reached yet may turn out to be this one.
      const isReached = accounts.some(
        ({ config, cloudId }) => isAccountOf(provider, config) && (!account || !cloudId || cloudId === account),
      );
      if (isReached || resources === 0) continue;
      const key = [cloud, source, account].join(" ");
      const entry = found.get(key) ?? { cloud, source, account, resources: 0, states: 0 };
      found.set(key, entry);
      entry.resources += resources;
      counted.add(entry);
    }
    for (const entry of counted) entry.states++;
  }
  return [...found.values()].sort((left, right) => right.resources - left.resources);
}
