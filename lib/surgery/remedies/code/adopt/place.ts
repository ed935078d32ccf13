/** Which of a root module's provider configurations can manage a resource. */
import { isUserError, UserError } from "../../../../base/user-error";
import { cloudModule, cloudOf, type CloudSession, type CrnParts } from "../../../../clouds";
import { declaredIn } from "../../../../code/hcl/presence";
import { text } from "../../../../drift/attributes";
import { knownText } from "../../../../drift/declared";
import { providerKey, providerUses } from "../../../../stack/provider-uses";
import type { ProviderUse } from "../../../../stack/types";
import type { Patched } from "../proof/provider-checks";

export interface Reach {
  use: ProviderUse;
  session: CloudSession;
  /** The provider's own region, where the code or the state shows it. */
  region?: string;
  /** Otherwise, the one that most of its resources are in. */
  likelyRegion?: string;
  /** The stack does not use this cloud yet, so the provider is only guessed from the type's name. */
  isImplied: boolean;
}

/** Those that sign in to the resource's account, the default one first. */
export async function providersReaching(
  { planning: { stack, state, access }, evaluation }: Patched,
  { cloud, account, type }: CrnParts,
): Promise<Reach[]> {
  const implied: ProviderUse = { key: type.split("_")[0]!, cloud, resources: 0 };
  // A cloud may have several providers, each for its own types: `azuread` manages no `azurerm_subnet`.
  const isForOtherTypes = (name: string): boolean => name !== implied.key && cloudOf(`${name}_`) === cloud;
  const known = providerUses(state, evaluation).filter(
    (use) => use.cloud === cloud && !use.key.startsWith("module.") && !isForOtherTypes(use.key.split(".")[0]!),
  );
  const regionOf = (key: string): string | undefined => {
    const block = evaluation.providers.find((provider) => providerKey(provider) === key);
    const follower = [...state.instances.values()].find(
      ({ address, provider, attributes }) =>
        providerKey(provider) === key &&
        attributes.region &&
        declaredIn(evaluation.find(address))?.get(["region"]).status === "unset",
    );
    return knownText(block, "region") ?? (text(follower?.attributes.region) || undefined);
  };
  const found: Reach[] = [];
  let failure: UserError | undefined;
  for (const use of known.length > 0 ? known.sort((a, b) => a.key.length - b.key.length) : [implied]) {
    try {
      const connection = await stack.connect(access)(use);
      if ("skipped" in connection || (await connection.session.identity()).account !== account) continue;
      const region = regionOf(use.key);
      const likelyRegion = region ?? use.region ?? connection.region;
      found.push({ use, session: connection.session, region, likelyRegion, isImplied: use === implied });
    } catch (error) {
      if (!isUserError(error)) throw error;
      failure ??= new UserError(error.message, "unavailable", { cause: error });
    }
  }
  if (found.length === 0) throw failure ?? outOfReach(account);
  return found;
}

/** The configuration that is in the region, or else the default one. */
export function nearest(reaches: Reach[], { cloud, region }: CrnParts): Reach & { isInRegion: boolean } {
  const isAnywhere = !cloudModule(cloud).regionVariable || region === "";
  const within = reaches.find(({ likelyRegion }) => isAnywhere || likelyRegion === region);
  return { ...(within ?? reaches[0]!), isInRegion: within !== undefined };
}

export function outOfReach(place: string): UserError {
  return new UserError(`No provider of this stack's root module reaches ${place}. Choose a stack that has one.`);
}
