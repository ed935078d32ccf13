/** Cloud Asset Inventory, as the index of a project's resources. */
import type { JsonObject } from "../../../base/json";
import { at, blocks, lastSegment, strings, text, type Attributes } from "../../../drift/attributes";
import type { IndexedResource, IndexListing, IndexRules } from "../../cloud-index";
import type { Failure } from "../../kind";
import { orAbsent, path as pathOf, type RestClient } from "../../rest";
import { CloudError, failureOf } from "../../transport";
import { IAM_TYPE, locationIn, pathIn, pathsOf, regionOf, withLocations } from "../names";
import { isForeign } from "./foreign";
import { ASSET_TYPES, type AssetType, BY_ASSET_TYPE, BY_TERRAFORM_TYPE, versionOf } from "./types";

export const ASSET_SERVICES = ["cloudasset", ...new Set(ASSET_TYPES.map(({ service }) => service))];

/** Stands for the service of a type that has no row, which may be another name for one that has. */
const ANY_SERVICE = "*";

const nameIn = (service: string, path: string): string => `${service}.googleapis.com/${withLocations(path)}`;

function namesOf(type: string, attributes: Attributes): string[] {
  if (IAM_TYPE.test(type)) return [];
  const row = BY_TERRAFORM_TYPE.get(type);
  const last = lastSegment(attributes.id || attributes.name);
  if (row?.isGloballyNamed) return [nameIn(row.service, last)];
  // Its id is `project/name`.
  const spanner = row?.service === "spanner" ? [`projects/${text(attributes.project)}/instances/${last}`] : [];
  return [...pathsOf(attributes), ...spanner].map((path) => nameIn(row?.service ?? ANY_SERVICE, path));
}

export const ASSET_INDEX: IndexRules = {
  name: "Cloud Asset Inventory",
  types: [...BY_TERRAFORM_TYPE.keys()].sort(),
  limit:
    "Suture cannot tell yet whether a person or Google made one of another type, or the inventory lacks that type.",
  namesOf,
};

/** Google refuses a list in which one type is unknown, but a pattern only when it matches none. */
const WANTED = `(${ASSET_SERVICES.slice(1)
  .map((service) => {
    const names = ASSET_TYPES.flatMap((row) => (row.service === service ? row.names : []));
    return `${service}.googleapis.com/(${names.join("|")})`;
  })
  .join("|")})`;

export async function readAssets(client: RestClient, project: string): Promise<IndexListing> {
  const byPath = new Map<string, IndexedResource>();
  const parents = new Map<IndexedResource, string>();
  let failure: Failure | undefined;
  try {
    for await (const asset of listAssets(client, project)) {
      const row = BY_ASSET_TYPE.get(text(asset.assetType));
      const data = blocks(at(asset, "resource.data"))[0] ?? {};
      const path = row && pathOfAsset(row, asset, data, project);
      const resource = path && describe(client, row, path, asset, data, project);
      if (!resource) continue;
      byPath.set(`${row.service} ${path}`, resource);
      if (row.parent) parents.set(resource, `${row.service} ${pathIn(row.parent(path, data))}`);
    }
  } catch (error) {
    failure = explain(error, project);
  }
  for (const [resource, parent] of parents) resource.parent = byPath.get(parent);
  return { resources: [...byPath.values()], failure };
}

async function* listAssets(client: RestClient, project: string): AsyncGenerator<JsonObject> {
  const query = new URLSearchParams({ contentType: "RESOURCE", pageSize: "1000", assetTypes: WANTED });
  const ask = () =>
    client.send({ service: "cloudasset", method: "GET", path: `${pathOf`v1/projects/${project}/assets`}?${query}` });
  for (const seen = new Set<string>(); ;) {
    const page = await ask().catch((error: unknown) => {
      if (!isOff(error) || query.has("$userProject")) throw error;
      // Google looks for the API in the credentials' own project, unless the call names another to charge.
      query.set("$userProject", project);
      return ask();
    });
    yield* blocks(page.assets);
    const token = text(page.nextPageToken);
    if (!token) return;
    if (seen.has(token)) throw new CloudError("Google sent the same page twice.", "error");
    seen.add(token);
    query.set("pageToken", token);
  }
}

const isOff = (error: unknown): boolean => error instanceof CloudError && /^disabled/.test(error.reply.code ?? "");

function explain(error: unknown, project: string): Failure {
  const { failure, reason } = failureOf(error);
  const advice = isOff(error)
    ? `Its API is not enabled. Run: gcloud services enable cloudasset.googleapis.com --project ${project}`
    : failure === "denied"
      ? `Give the credentials roles/cloudasset.viewer and roles/serviceusage.serviceUsageConsumer on ${project}. ${reason}`
      : reason;
  return { failure, reason: `Cloud Asset Inventory could not be read. ${advice}` };
}

/** As the provider spells it: with the project's id, and with a name where the asset has a number. */
function pathOfAsset({ service }: AssetType, asset: JsonObject, data: JsonObject, project: string): string | undefined {
  if (service === "storage") return `b/${lastSegment(asset.name)}`;
  const listed = pathIn(asset.name);
  const named = pathIn(data.name) || listed.replace(/[^/]+$/, (last) => text(data.name) || last);
  const path = named.replace(/^projects\/[^/]+/, () => `projects/${project}`);
  // A regional secret is of another Terraform type, at another host.
  if (!listed.startsWith("projects/") || (service === "secretmanager" && locationIn(path))) return undefined;
  return service === "compute" ? path : withLocations(path);
}

/** Nothing of `data` is kept, since it may hold secrets. */
function describe(
  client: RestClient,
  row: AssetType,
  path: string,
  asset: JsonObject,
  data: JsonObject,
  project: string,
): IndexedResource | undefined {
  const { service, variants = {} } = row;
  const [last, scope] = [lastSegment(path), path.split("/")[2]];
  const variant = scope === "regions" || scope === "global" ? variants[scope] : undefined;
  const type = variant ?? (data.type === "MANAGED" ? variants.managed : undefined) ?? row.type;
  if (isDeleted(data) || isForeign(type, last, data)) return undefined;

  const numbered = strings(asset.ancestors).find((one) => one.startsWith("projects/"));
  const paths = [path, ...(numbered ? [path.replace(/^projects\/[^/]+/, () => numbered)] : [])];
  const isBucket = service === "storage";
  return {
    type,
    id: isBucket ? last : path,
    region: regionOf(locationIn(path)),
    name: service === "monitoring" ? text(data.displayName) || last : last,
    // Without its project, the provider asks Compute Engine which one has the bucket.
    importId: row.isNotImportable ? undefined : isBucket ? `${project}/${last}` : path,
    names: row.isGloballyNamed
      ? [nameIn(service, last)]
      : paths.flatMap((one) => [nameIn(service, one), nameIn(ANY_SERVICE, one)]),
    exists: () => exists(client, service, path),
  };
}

/** Roles and identity pools can be restored for some weeks, and are listed until then. */
const isDeleted = (data: JsonObject): boolean => data.deleted === true || data.state === "DELETED";

async function exists(client: RestClient, service: string, path: string): Promise<boolean> {
  const target = path.split("/").map((segment) => pathOf`${segment}`);
  const live = await orAbsent(client.send({ service, method: "GET", path: [versionOf(service), ...target].join("/") }));
  return live !== undefined && !isDeleted(live);
}
