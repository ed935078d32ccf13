import type { Json, JsonObject } from "../../base/json";
import { at, blocks, compact, lastSegment, text, type Attributes } from "../../drift/attributes";
import type { Field } from "../../drift/field";
import { parseQuantity } from "../../drift/rules/quantity";
import type { KindOf } from "../kind";
import { path, restStep } from "../rest";
import { isDisabled, type Google } from "./api";

type FunctionField = Field & { api: string; toApi?(value: Json): Json };

/** Nests a value under a dotted path; with `asBlocks`, each level is a list of one. */
function put(target: JsonObject, [name = "", ...rest]: string[], value: Json, asBlocks: boolean): void {
  if (rest.length === 0) target[name] = value;
  else put(blocks((target[name] ??= asBlocks ? [{}] : {}))[0]!, rest, value, asBlocks);
}

const positive = (value: Json | undefined) => parseQuantity(value) || undefined;

function cloudFunction(type: string, version: "v1" | "v2", place: string, fields: FunctionField[]): KindOf<Google> {
  const pathOf = (project: Json | undefined, id: string) =>
    path`${version}/projects/${project}/locations/${id.split("/")[0]}/functions/${lastSegment(id)}`;
  function shape(project: string, raw: JsonObject): Attributes {
    const [, , , location = "", , name = ""] = text(raw.name).split("/");
    const live: JsonObject = {
      project,
      name,
      [place]: location,
      deployed_by: text(blocks(raw.labels)[0]?.["deployment-tool"]),
    };
    for (const field of fields) put(live, field.name.split("."), at(raw, field.api) ?? field.default ?? null, true);
    return live;
  }
  // The second API lists both generations.
  const isOwn = (raw: JsonObject) => version === "v1" || raw.environment !== "GEN_1";
  return {
    cloud: "gcp",
    type,
    global: true,
    identify: (own) => `${text(own[place]) || text(own.id).split("/")[3]}/${lastSegment(own.name)}`,
    fields,
    async *list(api) {
      for await (const page of api.pages("cloudfunctions", `${version}/${api.parent}/locations/-/functions`)) {
        yield blocks(page.functions)
          .filter(isOwn)
          .map((raw) => shape(api.project, raw));
      }
    },
    get: (api, id) => api.find("cloudfunctions", pathOf(api.project, id)).then((raw) => raw && shape(api.project, raw)),
    revert({ id, live, value, changes }, { steps, costs }) {
      const changing = fields.filter((field) => changes(field.name));
      const body: JsonObject = {};
      for (const { name, api, toApi = (same: Json) => same } of changing)
        put(body, api.split("."), toApi(value(name) ?? null), false);
      // Without a mask, every field that is left out would be reset.
      const updateMask = changing.map((field) => field.api).join();
      steps.push(
        restStep(
          "cloudfunctions",
          `PATCH ${pathOf(live.project, id)}?updateMask=${updateMask}`,
          body,
          "Restore the function's settings",
        ),
      );
      costs.push("Builds and deploys the function again.");
    },
    inventory: true,
    foreign: (live) => text(live.deployed_by).startsWith("firebase-extensions"),
    permissions: {
      read: ["cloudfunctions.functions.get", "cloudfunctions.functions.list"],
      write: ["cloudfunctions.functions.update", "cloudfunctions.operations.get", "iam.serviceAccounts.actAs"],
    },
  };
}

export const firstGeneration = cloudFunction("google_cloudfunctions_function", "v1", "region", [
  { name: "runtime", api: "runtime" },
  { name: "entry_point", api: "entryPoint", fixed: "changing it replaces the function" },
  { name: "available_memory_mb", api: "availableMemoryMb", default: 256, toApi: Number },
  { name: "timeout", api: "timeout", default: 60, take: positive, toApi: (seconds) => `${text(seconds)}s` },
  { name: "max_instances", api: "maxInstances", take: positive, toApi: Number },
  { name: "min_instances", api: "minInstances", default: 0, toApi: Number },
]);

export const secondGeneration = cloudFunction("google_cloudfunctions2_function", "v2", "location", [
  { name: "build_config.runtime", api: "buildConfig.runtime" },
  { name: "build_config.entry_point", api: "buildConfig.entryPoint" },
  { name: "service_config.available_memory", api: "serviceConfig.availableMemory", rule: "quantity", toApi: text },
  { name: "service_config.timeout_seconds", api: "serviceConfig.timeoutSeconds", take: positive, toApi: Number },
  { name: "service_config.max_instance_count", api: "serviceConfig.maxInstanceCount", take: positive, toApi: Number },
  { name: "service_config.min_instance_count", api: "serviceConfig.minInstanceCount", default: 0, toApi: Number },
]);

const shapeDatabase = (raw: JsonObject) => compact({ name: lastSegment(raw.name) });

export const firestore: KindOf<Google> = {
  cloud: "gcp",
  type: "google_firestore_database",
  global: true,
  identify: (own) => lastSegment(own.name),
  fields: [],
  async *list(api) {
    for await (const page of api.pages("firestore", `v1/${api.parent}/databases`))
      yield blocks(page.databases).map(shapeDatabase);
  },
  get: (api, id) =>
    api.find("firestore", `v1/${api.parent}${path`/databases/${id}`}`).then((raw) => raw && shapeDatabase(raw)),
  inventory: true,
  permissions: { read: ["datastore.databases.getMetadata", "datastore.databases.list"] },
};

/** The reply holds the key that hashes users' passwords; none of it is kept. */
const readAuth = (api: Google): Promise<Attributes | undefined> =>
  api.find("identitytoolkit", `v2/${api.parent}/config`).then((raw) => raw && { name: "config" });

export const auth: KindOf<Google> = {
  cloud: "gcp",
  type: "google_identity_platform_config",
  global: true,
  identify: () => "config",
  fields: [],
  async *list(api) {
    const config = await readAuth(api).catch((error: unknown) => {
      if (!isDisabled(error)) throw error;
    });
    yield config ? [config] : [];
  },
  get: readAuth,
  inventory: true,
  permissions: { read: ["firebaseauth.configs.get"] },
};
