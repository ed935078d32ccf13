/** A stand-in for Google's APIs, written from their discovery documents. It is enough for the real provider too. */
import type { Account } from "../../../../lib/clouds";
import { serveJson, type JsonReply, type JsonRequest } from "../../../../lib/sandbox/json-server";

export const PROJECT = "shop-prod";
export const PARENT = `projects/${PROJECT}`;
export const PROJECT_NUMBER = "42";
/** A second project that the same credentials reach. */
export const OTHER_PROJECT = "shop-data";
const COMPUTE = `https://www.googleapis.com/compute/v1/${PARENT}`;

export function googleError(code: number, message: string, reason = "failed"): JsonReply {
  return { status: code, body: { error: { code, message, errors: [{ reason, message }] } } };
}

const NOT_FOUND = googleError(404, "The resource was not found", "notFound");

function merge(target: any, patch: any) {
  for (const [key, value] of Object.entries<any>(patch)) {
    if (value?.constructor === Object) merge((target[key] ??= {}), value);
    else target[key] = value;
  }
}

export async function startGoogle() {
  /** Resources by name: `zones/z/instances/web`, `instances/db`, `locations/r/services/api`, `config`. */
  const data = new Map<string, any>();
  const policies = new Map<string, any>();
  /** Resources of any other service, by their address: `/v1/projects/shop-prod/topics/orders`. */
  const objects = new Map<string, any>();
  /** What Cloud Asset Inventory lists, which need not exist, and the audit log's entries. */
  const [assets, entries]: any[][] = [[], []];
  // An operation takes effect when it is first asked about, so a client that does not wait sees nothing happen.
  const operations: ((() => void) | undefined)[] = [];
  const start = (effect: () => void) => `operation-${operations.push(effect)}`;
  function finish(name: string) {
    const index = Number(name.split("-").at(-1)) - 1;
    operations[index]?.();
    operations[index] = undefined;
  }

  function page(
    pattern: RegExp,
    { query }: JsonRequest,
    wrap: (found: any[]) => object,
    keep = (_: any) => true,
  ): JsonReply {
    const all = [...data].filter(([name, one]) => pattern.test(name) && keep(one)).map(([, one]) => one);
    return pageOf(all, query.get("pageToken"), wrap);
  }

  function pageOf(all: any[], token: unknown, wrap: (found: any[]) => object): JsonReply {
    const [from, size] = [Number(token ?? 0), server.pageSize];
    return {
      body: {
        ...wrap(all.slice(from, from + size)),
        ...(from + size < all.length && { nextPageToken: String(from + size) }),
      },
    };
  }

  function compute(name: string, request: JsonRequest): JsonReply {
    const [, zone, collection, id, verb] = name.split("/");
    const operation = (operationName: string, status: string) => ({
      body: { kind: "compute#operation", name: operationName, status, zone: `${COMPUTE}/zones/${zone}` },
    });
    const later = (effect: () => void) => operation(start(effect), "RUNNING");
    if (name === "aggregated/instances")
      return page(/^zones\/.*\/instances\//, request, (instances) => ({
        items: { "zones/europe-west1-b": { instances } },
      }));
    if (name.startsWith("global/images/")) return { body: { name: id, selfLink: `${COMPUTE}/${name}` } };
    if (!collection) return { body: { name: zone, selfLink: `${COMPUTE}/${name}` } };
    if (collection === "machineTypes") return { body: { name: id, selfLink: `${COMPUTE}/${name}` } };
    if (collection === "disks")
      return {
        body: {
          name: id,
          sizeGb: "10",
          type: `${COMPUTE}/zones/${zone}/diskTypes/pd-standard`,
          sourceImage: `${COMPUTE}/global/images/debian`,
        },
      };
    if (collection === "operations") return (finish(id), operation(id, "DONE"));
    if (request.method === "POST" && !id) {
      const sent: any = request.body;
      const self = `zones/${zone}/instances/${sent.name}`;
      const disks = [
        {
          boot: true,
          autoDelete: true,
          mode: "READ_WRITE",
          deviceName: "persistent-disk-0",
          source: `${COMPUTE}/zones/${zone}/disks/${sent.name}`,
        },
      ];
      const networkInterfaces = [
        { name: "nic0", network: `${COMPUTE}/global/networks/default`, networkIP: "10.132.0.2" },
      ];
      const own = {
        kind: "compute#instance",
        id: "1",
        status: "RUNNING",
        zone: `${COMPUTE}/zones/${zone}`,
        selfLink: `${COMPUTE}/${self}`,
      };
      return later(() => data.set(self, { ...sent, ...own, disks, networkInterfaces }));
    }
    const instance = data.get(`zones/${zone}/instances/${id}`);
    if (!instance) return NOT_FOUND;
    if (verb === "stop" || verb === "start")
      return later(() => (instance.status = verb === "stop" ? "TERMINATED" : "RUNNING"));
    if (verb !== "setMachineType") return { body: instance };
    if (instance.status !== "TERMINATED") return googleError(400, "The instance must be stopped", "resourceNotReady");
    return later(() => (instance.machineType = `${COMPUTE}/${request.body.machineType}`));
  }

  function sql(name: string, request: JsonRequest): JsonReply {
    if (name === "instances") return page(/^instances\//, request, (items) => ({ items }));
    if (name.startsWith("operations/")) return (finish(name), { body: { kind: "sql#operation", status: "DONE" } });
    const instance = data.get(name);
    if (!instance) return googleError(403, "The client is not authorized to make this request.", "notAuthorized");
    if (request.method === "GET") return { body: instance };
    if ((request.body.settings as any).settingsVersion !== instance.settings.settingsVersion)
      return googleError(412, "Stale settings", "staleData");
    return { body: { kind: "sql#operation", status: "PENDING", name: start(() => merge(instance, request.body)) } };
  }

  function located(version: string, target: string, request: JsonRequest): JsonReply {
    const [name, verb] = target.split(":");
    const [, location, collection, id] = name.split("/");
    const { method, query, body } = request;
    const later = (effect: () => void) => ({
      body: {
        name:
          version === "v1"
            ? `operations/${start(effect)}`
            : `${PARENT}/locations/${location}/operations/${start(effect)}`,
      },
    });
    const deploy = (self: string) =>
      later(() => data.set(self, { ...body, name: `${PARENT}/${self}`, etag: `"${operations.length}"` }));
    if (collection === "operations")
      return (finish(id), { body: { name: `${PARENT}/${name}`, done: true, response: {} } });
    if (!id && method === "POST") return deploy(`${name}/${query.get("serviceId")}`);
    if (!id) {
      const pattern = new RegExp(`^locations/${location === "-" ? ".+" : location}/${collection}/`);
      const inVersion = (one: any) => version === "v2" || !one.environment;
      const asSecond = (one: any) =>
        collection === "functions" && version === "v2" && !one.environment
          ? { name: one.name, environment: "GEN_1" }
          : one;
      return page(pattern, request, (found) => ({ [collection]: found.map(asSecond) }), inVersion);
    }
    const found = data.get(name);
    if (!found) return NOT_FOUND;
    const policy = policies.get(name) ?? { etag: "ACAB" };
    if (verb === "setIamPolicy") {
      if ((body.policy as any).etag !== policy.etag) return googleError(409, "There were concurrent policy changes.");
      return {
        body: policies
          .set(name, { ...(body.policy as object), etag: btoa(`policy ${server.requests.length}`) })
          .get(name),
      };
    }
    if (method === "GET") return { body: verb ? policy : found };
    if (collection === "services")
      return body.etag && body.etag !== found.etag ? googleError(409, "Stale etag") : deploy(name);
    return query.get("updateMask")
      ? later(() => merge(found, body))
      : googleError(400, "Without a mask, every field would be reset");
  }

  /** A project's policy is asked for with a POST. Conditions are shown only to those who ask for version 3. */
  function iamPolicy(name: string, { method, query, body }: JsonRequest): JsonReply {
    if (!policies.has(name) || method !== (name.startsWith("b/") ? "GET" : "POST")) return NOT_FOUND;
    const version = (body?.options as any)?.requestedPolicyVersion ?? query.get("optionsRequestedPolicyVersion");
    return Number(version) === 3 ? { body: policies.get(name) } : googleError(400, "The policy has conditions");
  }

  function listAssets({ query }: JsonRequest): JsonReply {
    const patterns = query.getAll("assetTypes").map((pattern) => new RegExp(`^${pattern}$`));
    const wanted = assets.filter(({ assetType }) => patterns.some((pattern) => pattern.test(assetType)));
    const shown = wanted.map((one) =>
      query.get("contentType") === "RESOURCE" ? one : { ...one, resource: undefined },
    );
    return pageOf(shown, query.get("pageToken"), (found) => ({ assets: found }));
  }

  /** The part of the query language that is used: comparisons, joined by AND, and by OR in brackets. */
  function listEntries({ body: { resourceNames, filter, orderBy, pageToken } }: any): JsonReply {
    const holds = (entry: any, comparison: string) => {
      const [, path, sign, quoted] = /^\(?([\w.]+)(=|:|>=|<=)(".*")\)?$/.exec(comparison);
      const [own, value] = [path.split(".").reduce((inner, step) => inner?.[step], entry) ?? "", JSON.parse(quoted)];
      return { "=": own === value, ":": own.includes(value), ">=": own >= value, "<=": own <= value }[sign];
    };
    const found = entries
      .filter(({ logName }) => resourceNames.includes(logName.split("/logs/")[0]))
      .filter((entry) => filter.split(" AND ").every((any) => any.split(" OR ").some((one) => holds(entry, one))));
    return pageOf(orderBy === "timestamp desc" ? found.reverse() : found, pageToken, (some) => ({ entries: some }));
  }

  /** Secret Manager answers with the project's number, whichever it was asked with. */
  function object({ method, path, query, body }: JsonRequest): JsonReply | undefined {
    const id = query.get("secretId");
    const address = path.replace(`/projects/${PROJECT_NUMBER}/`, `/${PARENT}/`) + (id ? `/${id}` : "");
    const name = address.replace("/v1/", "").replace(`${PARENT}/secrets`, `projects/${PROJECT_NUMBER}/secrets`);
    if ((method === "POST" && id) || (method === "PUT" && path.includes("/topics/")))
      objects.set(address, { ...body, name });
    if (objects.has(address)) return { body: objects.get(address) };
    if (path === `/v1/projects/${OTHER_PROJECT}`) return { body: { projectId: OTHER_PROJECT } };
    return path.includes(`/projects/${OTHER_PROJECT}/`) ? NOT_FOUND : undefined;
  }

  function answer(request: JsonRequest): JsonReply {
    if (!request.authorization?.startsWith("Bearer ") || request.authorization.includes("expired"))
      return googleError(401, "Invalid credentials");
    if (request.path.startsWith("/v1/operations/")) return (finish(request.path), { body: { done: true } });
    if (request.path === `/v1/${PARENT}/assets`) return listAssets(request);
    if (request.path === "/v2/entries:list" && request.method === "POST") return listEntries(request);
    const other = object(request);
    if (other) return other;
    const holder = /^\/(?:v1\/(projects\/[^/]+):getIamPolicy|storage\/v1\/(b\/[^/]+)\/iam)$/.exec(request.path);
    if (holder) return iamPolicy(holder[1] ?? holder[2], request);
    const [, api, project, name = ""] =
      /^\/(compute\/v1|v1|v2)\/projects\/([^/]+)(?:\/(.*))?$/.exec(request.path) ?? [];
    if (!api) return NOT_FOUND;
    if (project !== PROJECT) return googleError(403, "The caller does not have permission", "forbidden");
    if (api === "compute/v1") return compute(name, request);
    if (!name) return { body: { projectId: PROJECT, projectNumber: PROJECT_NUMBER } };
    if (/^(instances|operations)/.test(name)) return sql(name, request);
    if (name.startsWith("locations/")) return located(api, name, request);
    if (name === "databases")
      return { body: { databases: [...data].filter(([key]) => key.startsWith("databases/")).map(([, one]) => one) } };
    return data.has(name) ? { body: data.get(name) } : NOT_FOUND;
  }

  const server = Object.assign(await serveJson(answer), { data, policies, objects, assets, entries, pageSize: 500 });
  return server;
}

export function googleAccount(endpoint: string): Account {
  const [auth, secret] = [{ method: "token" } as const, { token: "example" }];
  return {
    config: { cloud: "gcp", project: PROJECT, regions: ["europe-west1"], endpoint, read: auth, write: auth },
    secrets: { read: secret, write: secret },
  };
}

/** `type` is as `pubsub/Topic`, and `name` follows the host. */
export function asset(type: string, name: string, data: object = {}) {
  const [service, word] = type.split("/");
  return {
    name: `//${service}.googleapis.com/${name}`,
    assetType: `${service}.googleapis.com/${word}`,
    resource: { version: "v1", data },
    ancestors: [`projects/${PROJECT_NUMBER}`, "folders/7", "organizations/1"],
  };
}

/** As Google says that an API is off in the project that a call is charged to. */
export function disabledIn(project: string): JsonReply {
  const details = [{ reason: "SERVICE_DISABLED", metadata: { consumer: `projects/${project}` } }];
  return { status: 403, body: { error: { code: 403, message: "The API has not been used", details } } };
}

/** What the tests start with, besides what the real provider creates. */
export const GOOGLE_EXAMPLES = () => ({
  "instances/orders": {
    kind: "sql#instance",
    name: "orders",
    databaseVersion: "POSTGRES_15",
    settings: {
      tier: "db-custom-1-3840",
      dataDiskSizeGb: "20",
      settingsVersion: "3",
      ipConfiguration: { privateNetwork: `${PARENT}/global/networks/default` },
    },
  },
  "locations/europe-west1/functions/old": {
    ...{ name: `${PARENT}/locations/europe-west1/functions/old`, runtime: "nodejs20", entryPoint: "main" },
    ...{ availableMemoryMb: 256, timeout: "60s", maxInstances: 10, environmentVariables: { KEY: "planted-password" } },
  },
  "locations/europe-west1/functions/new": {
    name: `${PARENT}/locations/europe-west1/functions/new`,
    environment: "GEN_2",
    buildConfig: { runtime: "nodejs20", entryPoint: "main" },
    serviceConfig: { availableMemory: "1024Mi", timeoutSeconds: 60, maxInstanceCount: 10 },
  },
  "databases/(default)": { name: `${PARENT}/databases/(default)`, type: "FIRESTORE_NATIVE" },
  config: { name: `${PARENT}/config`, signIn: { hashConfig: { signerKey: "planted-password" } } },
});
