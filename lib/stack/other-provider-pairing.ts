/** Which account a configuration of another provider is read with. Its block can pick an account, and never alter one. */
import { groupBy } from "../base/maps";
import { cloudOf, moduleOfProvider } from "../clouds";
import { isPlaceSetting } from "../clouds/other/account";
import { declaredIn } from "../code/hcl/presence";
import type { DeclaredProvider, Evaluation } from "../code/hcl/types";
import { providerName } from "../terraform/provider-source";
import type { State, StateInstance } from "../terraform/state";
import type { ProviderChoices, RegisteredAccount } from "./connect";
import { providerKey } from "./provider-uses";
import type { ProviderUse } from "./types";

const NO_CLOUD =
  /^((hashicorp|opentofu)\/(random|null|time|tls|local|archive|cloudinit|template)|.*builtin\/terraform)$/;

/** The state is all there is of its resources. */
export function hasNoCloud(source: string): boolean {
  return NO_CLOUD.test(providerName(source));
}

export function isOtherProvider(source: string): boolean {
  return !moduleOfProvider(source) && !hasNoCloud(source);
}

/** `instances` share one provider configuration. */
export function blockOf(instances: StateInstance[], evaluation?: Evaluation): DeclaredProvider | undefined {
  const key = providerKey(instances[0]!.provider);
  const declared = instances.map(({ address }) => declaredIn(evaluation?.find(address))).find(Boolean);
  return declared?.provider ?? evaluation?.providers.find((it) => providerKey(it) === key);
}

/** A state's instances by their provider configuration, for the providers that have no cloud of their own. */
export function otherProviderGroups(state: State): StateInstance[][] {
  const isOther = ({ type, provider }: StateInstance): boolean => !cloudOf(type) && isOtherProvider(provider.source);
  return [...groupBy([...state.instances.values()].filter(isOther), ({ provider }) => provider.id).values()];
}

export function otherProviderUse(instances: StateInstance[], evaluation?: Evaluation): ProviderUse {
  const { provider } = instances[0]!;
  const block = blockOf(instances, evaluation);
  const names = block?.keys([]).keys.map(String).filter(isPlaceSetting) ?? [];
  const place = names.flatMap((name): [string, string | null][] => {
    const found = block!.get([name]);
    if (found.status === "unknown") return [[name, null]];
    return found.status === "unset" || typeof found.value === "object" || found.value === ""
      ? []
      : [[name, String(found.value)]];
  });
  return {
    key: providerKey(provider),
    cloud: "other",
    source: providerName(provider.source),
    place: Object.fromEntries(place),
    resources: instances.filter(({ mode }) => mode === "managed").length,
  };
}

const spell = (value = ""): string => value.toLowerCase().replace(/\/+$/, "");
const listed = (names: string[]): string => new Intl.ListFormat("en-GB").format(names);

/**
 * The chosen account, else the only one that has the place which the block names. Otherwise it says why there is none,
 * without the block's values, which may be secret.
 */
export function otherAccountFor(
  { key, source, place = {} }: ProviderUse,
  accounts: RegisteredAccount[],
  choices: ProviderChoices,
): RegisteredAccount | { why: string } {
  const candidates = accounts.filter(({ other }) => other?.source === source);
  if (Object.hasOwn(choices, key)) {
    const why = `The account that was chosen for ${key} is gone, or is not one of ${source}. Choose another in the stack's settings.`;
    return candidates.find(({ id }) => id === choices[key]!.accountId) ?? { why };
  }
  if (candidates.length === 0)
    return { why: `Suture has no account for the provider ${source}. Add one in Connections.` };

  const choose = "choose an account in the stack's settings";
  const names = Object.keys(place);
  const unknown = names.filter((name) => place[name] === null);
  if (unknown.length > 0) {
    const why = `The block of ${key} sets ${listed(unknown)}, which could not be evaluated. Give the stack its variables, or ${choose}.`;
    return { why };
  }
  const differing = ({ other }: RegisteredAccount): string[] =>
    names.filter((name) => spell(other!.place[name]) !== spell(place[name]!));
  const fitting = candidates.filter((account) => differing(account).length === 0);
  if (fitting.length === 1) return fitting[0]!;
  if (fitting.length > 1)
    return { why: `${listed(fitting.map(({ name }) => name))} fit the provider ${key} equally well, so ${choose}.` };
  const nearest = candidates.map(differing).sort((left, right) => left.length - right.length)[0]!;
  return {
    why: `No account of ${source} has the ${listed(nearest)} that the block of ${key} sets. Add one, or ${choose}.`,
  };
}
