/** Adopts through the stack's provider: any type that it can import, with its parts. */
import type { JsonObject } from "../../../../base/json";
import { isUserError, UserError } from "../../../../base/user-error";
import {
  claimsOf,
  cloudModule,
  formatCrn,
  type ImportedPart,
  importRuleOf,
  type Kind,
  parentOfType,
} from "../../../../clouds";
import { type Attributes, strings } from "../../../../drift/attributes";
import { canonical } from "../../../../drift/rules";
import { refusalOf } from "../../../../providers/host/errors";
import type { HostedProvider } from "../../../../providers/types";
import { readReturnsSecret } from "../../../../readers/provider/special-types";
import type { ImportAs, ResourceResult } from "../../../../report/types";
import type { ClaimIndex } from "../../../../stack/ownership";
import { printKey } from "../../../../terraform/address";
import { explainMessage } from "../../../plan/stack-providers";
import { writtenBody } from "../write/live-value";
import { findImport, guessKey } from "./import-id";
import { type Located, notFound } from "./locate";
import { type Imported, minimalConfig } from "./minimal-config";
import { outOfReach } from "./place";
import { STAND_IN } from "./secrets";
import { type Adopted, gainsTags, type NewResource } from "./types";

export interface Importer {
  provider: HostedProvider;
  located: Located;
  /** What this stack's state and the others own. */
  claims: ClaimIndex;
  secrets: string[];
}

const NOT_THERE = /not ?found|NoSuch|couldn't find|does not exist|empty result|NotImplemented|MethodNotAllowed/i;
const LEADING = ["region", "name", "bucket", "function_name", "identifier", "description"];

export async function writeByProvider(
  importer: Importer,
  { importAs, parts: listed = [] }: Pick<ResourceResult, "importAs" | "parts">,
): Promise<Required<Pick<Adopted, "resource" | "parts" | "live">>> {
  const { provider, claims, located } = importer;
  const { type, id, account, region: where } = located.parts;
  if (!(await provider.schema(type)))
    throw new UserError(`This stack's provider has no type ${type}. Import it by hand, as the type that fits.`);
  const region = await regionArgument(importer, type);
  const { swept } = located;
  const key = swept
    ? { id: swept.kind.importId?.(swept.live, id) ?? id }
    : (importAs ?? (await keyFromCloud(located)) ?? (await guessKey(provider, located.parts)));
  const found = await findImport(provider, type, key, region);
  if (!found) throw notFound(formatCrn(located.parts));
  const { importId, imported } = found;
  const rule = importRuleOf(type);
  const live = { ...imported.live, ...(await readMore(located)) };
  const omit = claims.on(type, id, account, where).map(({ field }) => field.split(".")[0]!);
  const resource = await write(importer, importId, imported, region, omit);
  const parts: NewResource[] = [];
  const isInline = (owner: string): boolean =>
    parentOfType(type)?.parts.some((part) => part.owner === owner && part.name in resource.body(() => undefined)) ??
    false;
  const byId = (a: ImportedPart, b: ImportedPart): number => (a.type === b.type ? a.id.localeCompare(b.id, "en") : 0);
  const known = (rule.parts?.(live) ?? []).sort(byId).map((part) => ({ ...part, importAs: { id: part.id } }));
  const others = listed
    .filter((one) => !known.some((part) => part.type === one.type) && !isInline(one.type))
    .map(({ name: label, ...one }) => ({ ...one, label }));
  for (const part of [...known, ...others]) {
    const outcome = await writePart(importer, part);
    if (typeof outcome === "string")
      resource.warnings.push(`Its ${part.type}${part.label ? ` ${part.label}` : ""} is not adopted. ${outcome}`);
    else if (outcome) parts.push(outcome);
  }
  const unlisted = (rule.apart ?? []).filter((other) => !listed.some((one) => one.type === other));
  if (unlisted.length > 0)
    resource.warnings.push(`If it has any of these, they are not adopted: ${unlisted.join(", ")}.`);
  resource.warnings.push(...strings(rule.remark?.(live)));
  return { resource, parts, live: imported.live };
}

/** Undefined where the provider configuration is known to be in the resource's region. */
async function regionArgument({ provider, located }: Importer, type: string): Promise<string | undefined> {
  const { parts, reach } = located;
  if (!cloudModule(parts.cloud).regionVariable || !parts.region || reach.region === parts.region) return undefined;
  if ((await provider.schema(type))?.attributes.region?.optional) return parts.region;
  if (reach.isInRegion) return undefined;
  throw outOfReach(`${parts.account} in ${parts.region}`);
}

function readMore(located: Located): Promise<Attributes> {
  const { read } = importRuleOf(located.parts.type);
  return read ? readWith(located, "parts", read) : Promise.resolve({});
}

async function keyFromCloud(located: Located): Promise<ImportAs | undefined> {
  const { findImportId } = cloudModule(located.parts.cloud);
  if (!findImportId) return undefined;
  const { id } = await readWith(located, "id", async (api, id) => ({ id: await findImportId(api, id) }));
  return id ? { id: String(id) } : undefined;
}

async function readWith({ parts, reach }: Located, what: string, get: Kind["get"]): Promise<Attributes> {
  const { cloud, type, id, region } = parts;
  const kind = { cloud, type: `${type}.${what}`, global: !region, fields: [], get, permissions: { read: [] } };
  const reading = await reach.session.readFresh(kind, { region, id });
  if (reading.status === "failed")
    throw new UserError(`Its ${what} could not be read: ${reading.reason}`, "unavailable");
  return reading.status === "found" ? reading.live : {};
}

/** A text says why it is left behind. Undefined when there is nothing to adopt. */
async function writePart(
  importer: Importer,
  part: Omit<ImportedPart, "id" | "parent"> & Pick<NewResource, "parent"> & { importAs: ImportAs },
): Promise<NewResource | string | undefined> {
  const { provider, claims, located, secrets } = importer;
  const { type, parent, label, isSet } = part;
  try {
    if (readReturnsSecret({ type, attributes: {} }))
      return "It is a secret, and Suture never writes a secret into code.";
    const region = await regionArgument(importer, type);
    const found = await findImport(provider, type, part.importAs, region);
    if (!found || isSet?.(found.imported.live) === false) return isSet ? undefined : "The provider does not find it.";
    const { importId, imported } = found;
    const isOwned = claimsOf(type, imported.live).some((own) =>
      claims
        .on(own.type, own.id, located.parts.account, located.parts.region)
        .filter(({ field }) => field === own.field)
        .some(
          ({ items }) =>
            !items || !own.items || own.items.some((item) => items.map(canonical).includes(canonical(item))),
        ),
    );
    if (isOwned) return "A stack already manages it.";
    return { ...(await write(importer, importId, imported, region)), parent, label };
  } catch (error) {
    const message = refusalOf(error);
    return isSet && NOT_THERE.test(message) ? undefined : explainMessage(message, secrets);
  }
}

async function write(
  { provider, secrets, located }: Importer,
  importId: string,
  imported: Imported,
  region: string | undefined,
  omit: string[] = [],
): Promise<NewResource> {
  const { schema, object } = imported;
  if (secrets.some((secret) => importId.includes(secret)))
    throw new UserError("The id that imports it holds a secret, and Suture never writes a secret into code.");
  const isRegional = cloudModule(located.parts.cloud).regionVariable && !schema.attributes.region?.required;
  const options = { secrets, omit: isRegional ? [...omit, "region"] : omit, given: region ? { region } : undefined };
  const { config, secret, unkept, standIns, verbatim, gainedTags } = await minimalConfig(provider, imported, options);
  const secretNames = secret.map(([name, key]) => String(name) + printKey(key));
  return {
    type: object.type,
    importId,
    body: (references) => ({
      ...writtenBody(schema, inOrder(config), references),
      ...Object.fromEntries(verbatim.map((name) => [name, config[name]!])),
    }),
    ignoreChanges: [...secretNames, ...unkept],
    warnings: [
      secret.length > 0 &&
        `These may hold a secret, so they are left out of the code and ignored: ${secretNames.join(", ")}.`,
      standIns.length > 0 &&
        `The code has "${STAND_IN}" for ${standIns.join(", ")}. Supply the real value before Terraform ever replaces it.`,
      unkept.length > 0 &&
        `These are ignored, because Terraform would change them whatever the code said: ${unkept.join(", ")}.`,
      gainedTags.length > 0 &&
        gainsTags([...new Set(gainedTags)], "terraform_labels" in object.value ? "labels" : "tags"),
    ].filter((warning) => typeof warning === "string"),
  };
}

/** What names it comes first, and its tags last. */
function inOrder(config: JsonObject): JsonObject {
  const rank = (name: string): number =>
    LEADING.includes(name) ? LEADING.indexOf(name) : LEADING.length + Number(/^(tags|labels)$/.test(name));
  return Object.fromEntries(Object.entries(config).sort(([a], [b]) => rank(a) - rank(b) || (a < b ? -1 : 1)));
}

/** As its cause, the provider's error could keep a secret. */
export function rejectExplained(secrets: string[]): (error: unknown) => never {
  return (error) => {
    throw isUserError(error) ? new UserError(explainMessage(error.message, secrets), error.code) : error;
  };
}
