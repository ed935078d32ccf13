/** Where a field's declared value comes from, by the code and git alone. */
import type { Json } from "../base/json";
import { UserError } from "../base/user-error";
import { locateRanges } from "../code/blame";
import type { DeclaredBody, DeclaredResource, Evaluation, ValuePath } from "../code/hcl/types";
import { parseValuePath } from "../code/hcl/value-path";
import { commitsAt } from "../git/submodules";
import { type CommitInfo, type FieldChange, MASK } from "../report/types";
import { looksSecret } from "../secrets/mask";
import type { StackCode } from "../stack/types";
import { blockAddress, parseAddress, toInstanceAddress } from "../terraform/address";
import { placesOf } from "./publish/publish";

export interface Located extends Pick<FieldChange, "source" | "origin" | "origins" | "trail"> {
  address: string;
  field: string;
  /** Null when it is unknown or unset. */
  value: Json;
  /** Why the value cannot be known. */
  unknown?: string;
  unset?: boolean;
  sensitive?: boolean;
  commits: Record<string, CommitInfo>;
}

export async function locate(code: StackCode, typedAddress: string, field: string): Promise<Located> {
  const address = toInstanceAddress(typedAddress);
  const evaluation = await code.configuration.evaluate(code);
  const resource = findResource(evaluation, address);
  const [body, path] = findField(resource, field);
  const declared = body.get(path);
  const value = declared.status === "known" ? declared.value : null;
  const trace = body.trace(path);

  const isSecretLiteral = evaluation
    .secretLiterals()
    .filter(({ isSecretItself }) => isSecretItself)
    .some(({ file, start }) => trace.origins.some(({ range }) => range?.file === file && range.start === start));
  const difference = { field, declared: value, state: null, live: null, cause: "cloud" } as const;
  const isSecret = declared.sensitive || isSecretLiteral || looksSecret(resource.type, difference, []);

  const nearest = trace.nearest?.() ?? trace;
  const ranges = [nearest.source, ...[...nearest.origins, ...nearest.trail].flatMap(({ range }) => range ?? [])];
  const located = await locateRanges(evaluation.tree, ranges);
  return {
    address,
    field,
    value: isSecret && value !== null ? MASK : value,
    ...(declared.status === "unknown" && { unknown: declared.reason }),
    ...(declared.status === "unset" && { unset: true }),
    ...(isSecret && { sensitive: true }),
    ...placesOf(nearest, new Map(ranges.map((range, index) => [range, located[index]!]))),
    commits: await commitsAt(evaluation.tree, located),
  };
}

function findResource(evaluation: Evaluation, address: string): DeclaredResource {
  const wanted = parseAddress(address);
  if (wanted.mode === "data") throw new UserError(`${address} is a data source. Name a resource that uses it.`);
  const presence = evaluation.find(address);
  // A bare address stands for instance 0, which speaks for the block only when it is alone.
  const isAmbiguous = evaluation.resources.has(`${address}[1]`);
  if ("resource" in presence && presence.resource && !isAmbiguous) return presence.resource;
  if (presence.status === "unknown")
    throw new UserError(`${address} cannot be traced: ${presence.reason}.`, "unavailable");
  const all = [...evaluation.resources.values()];
  const siblings = all.filter((other) => blockAddress(parseAddress(other.address)) === blockAddress(wanted));
  const near = (siblings.length > 0 ? siblings : all.filter(({ type }) => type === wanted.type)).slice(0, 5);
  const hint = near.length > 0 ? `It has ${near.map((other) => other.address).join(", ")}.` : "Check the address.";
  throw new UserError(`The code does not declare ${address}. ${hint}`, "not-found");
}

/** A tag's name may hold dots, and a tag that the resource lacks may be the provider's. */
function findField(resource: DeclaredResource, field: string): [DeclaredBody, ValuePath] {
  const [, tag] = /^tags(?:_all)?\.(.+)$/s.exec(field) ?? [];
  const path = tag ? ["tags", tag] : withIndexes(resource, parseValuePath(field));
  const { provider } = resource;
  const inherited = ["default_tags", 0, ...path];
  const isInherited = path[0] === "tags" && path.length === 2 && resource.get(path).status === "unset";
  return isInherited && provider && provider.get(inherited).status !== "unset"
    ? [provider, inherited]
    : [resource, path];
}

/** People write `root_block_device.volume_size` for a block of which there is one. */
function withIndexes(resource: DeclaredResource, path: ValuePath): ValuePath {
  return path.reduce<ValuePath>((full, step) => {
    const { keys } = resource.keys(full);
    if (typeof step === "number" || keys[0] !== 0) return [...full, step];
    return /^\d+$/.test(step) ? [...full, Number(step)] : keys.length === 1 ? [...full, 0, step] : [...full, step];
  }, []);
}
