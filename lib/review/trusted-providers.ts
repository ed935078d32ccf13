/** A branch's resources under the base's providers, so that it cannot choose where credentials go. */
import { isDeepStrictEqual } from "node:util";
import { declaredIn } from "../code/hcl/presence";
import type { DeclaredBody, DeclaredProvider, DeclaredResource, Evaluation, ValuePath } from "../code/hcl/types";
import { declaredProviderKey, providerKey } from "../stack/provider-uses";
import type { StateInstance } from "../terraform/state";

/** These are values of each resource, which happen to be written in one place. */
export const VALUE_SETTINGS = ["default_tags", "ignore_tags", "default_labels"];

/** A provider puts these into the address that it calls while it plans. */
const PLACE_ARGUMENT = /^(region|location|zone|project|host|hostname|server|endpoint)$|_(endpoint|host)$/;
/** A provider may open these files while it plans. */
const FILE_ARGUMENT = /^(source|filename)$|_(file|path|dir)$/;
const LEAVES_FOLDER = /^[/\\~]|^\w:|(^|[/\\])\.\.([/\\]|$)/;

export function withTrustedProviders(branch: Evaluation, base: Evaluation): Evaluation {
  const rootBlock = (key: string): DeclaredProvider | undefined => base.providers.find((it) => providerKey(it) === key);
  const trust = (resource: DeclaredResource, address: string): DeclaredResource => {
    const earlier = declaredIn(base.find(address));
    const trusted = earlier ? earlier.provider : rootBlock(declaredProviderKey(resource));
    return Object.create(resource, { provider: { value: blend(trusted, resource.provider) } }) as DeclaredResource;
  };
  return {
    ...branch,
    providers: base.providers,
    resources: new Map([...branch.resources].map(([address, resource]) => [address, trust(resource, address)])),
    find(address) {
      const presence = branch.find(address);
      const resource = declaredIn(presence);
      return resource ? { ...presence, resource: trust(resource, address) } : presence;
    },
  };
}

function blend(trusted?: DeclaredProvider, own?: DeclaredProvider): DeclaredProvider | undefined {
  const some = trusted ?? own;
  if (!some) return undefined;
  const bodyFor = ([name]: ValuePath): DeclaredBody | undefined =>
    VALUE_SETTINGS.includes(String(name)) ? own : trusted;
  const names = [trusted, own].flatMap((body) => body?.keys([]).keys.filter((key) => bodyFor([key]) === body) ?? []);
  return {
    name: some.name,
    alias: trusted?.alias,
    get: (path) => bodyFor(path)?.get(path) ?? { status: "unset", sensitive: false },
    keys: (path) =>
      path.length === 0 ? { keys: names, complete: true } : (bodyFor(path)?.keys(path) ?? { keys: [], complete: true }),
    trace: (path) => (bodyFor(path) ?? some).trace(path),
  };
}

/** The top-level arguments that differ between two versions of a block. */
export function editedArguments(before?: DeclaredBody, after?: DeclaredBody): string[] {
  const names = new Set([before, after].flatMap((body) => body?.keys([]).keys.map(String) ?? []));
  const valueIn = (body: DeclaredBody | undefined, name: string): unknown => {
    const declared = body?.get([name]);
    return declared?.status === "known" ? declared.value : declared?.status === "unknown" ? [declared.reason] : null;
  };
  return [...names].filter((name) => !isDeepStrictEqual(valueIn(before, name), valueIn(after, name)));
}

/** Why the branch's version of a resource must not be handed to its provider. */
export function whyNotPlanned(
  { attributes }: StateInstance,
  before: DeclaredResource | undefined,
  after: DeclaredResource,
): string | undefined {
  if (before && declaredProviderKey(before) !== declaredProviderKey(after))
    return "The branch gives it another provider, and a review uses only the base's.";
  const steering = editedArguments(before, after).find((name) => {
    const declared = after.get([name]);
    if (declared.status !== "known" || declared.value === attributes[name]) return false;
    return PLACE_ARGUMENT.test(name) || (FILE_ARGUMENT.test(name) && LEAVES_FOLDER.test(String(declared.value)));
  });
  return steering && `The branch changes its ${steering}, and a branch may not choose where a provider looks.`;
}
