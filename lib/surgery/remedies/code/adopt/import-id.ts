/** An import block gets an id, which every version of Terraform and OpenTofu takes, and never an identity. */
import { UserError } from "../../../../base/user-error";
import type { CrnParts } from "../../../../clouds";
import { strings } from "../../../../drift/attributes";
import { unlessRefused } from "../../../../providers/host/errors";
import type { HostedProvider } from "../../../../providers/types";
import type { ImportAs } from "../../../../report/types";
import { listedId, namesIn } from "../../../../scan/unmanaged/managed";
import { type Imported, importResource } from "./minimal-config";

const LISTING_SILENCE_MS = 60_000;
const SEPARATORS = [",", "/", ":", "|", "_"];

/** Undefined when there is no such resource. With a `region`, the id ends in it. */
export async function findImport(
  provider: HostedProvider,
  type: string,
  { id, identity }: ImportAs,
  region: string | undefined,
): Promise<{ importId: string; imported: Imported } | undefined> {
  const inRegion = (bare: string): string => (region ? `${bare}@${region}` : bare);
  if (id !== undefined || !identity) {
    const imported = id ? await importResource(provider, type, { id: inRegion(id) }) : undefined;
    return imported && { importId: inRegion(id!), imported };
  }
  const { live } = (await importResource(provider, type, { identity })) ?? {};
  if (!live) return undefined;
  // No schema says how an id is spelt, so each likely one is tried until it gives the same resource.
  const names = namesIn(identity);
  const values = names.map(([, value]) => value);
  const joined = SEPARATORS.flatMap((sign) => [values.join(sign), values.toReversed().join(sign)]);
  const naming = ["id", "arn", ...names.map(([name]) => name)];
  for (const importId of new Set([live.id, live.arn, ...joined].flatMap(strings).map(inRegion))) {
    const imported = await unlessRefused(importResource(provider, type, { id: importId }));
    if (imported && naming.every((name) => imported.live[name] === live[name])) return { importId, imported };
  }
  throw new UserError(`Suture finds no id that imports this ${type}. Write an import block with its identity by hand.`);
}

/** For a CRN that comes with nothing else, as on the command line. */
export async function guessKey(provider: HostedProvider, { type, id, region }: CrnParts): Promise<ImportAs> {
  if ((await provider.listableTypes())[type]?.length !== 0) return { id };
  const isRegional = region && (await provider.schema(type))?.attributes.region?.optional;
  const listing = await unlessRefused(provider.list(type, isRegional ? { region } : {}, LISTING_SILENCE_MS));
  const { identity } = listing?.items.find((item) => listedId(item) === id) ?? {};
  return identity ? { identity } : { id };
}
