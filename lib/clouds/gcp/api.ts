import { isBlank, type JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import { at, blocks, lastSegment, strings, text } from "../../drift/attributes";
import type { Access, Account, ConfigOf } from "../account";
import type { Driver, Memo } from "../driver";
import { RestClient, orAbsent, path, requestOf, type RestReply, type RestRequest, type Vendor } from "../rest";
import { CloudError, type Transport } from "../transport";
import { ASSET_SERVICES, readAssets } from "./assets";
import { findActor } from "./audit-log";
import { googleCredentials, type GoogleCredentials } from "./auth";

const SERVICES = [
  "compute",
  "sqladmin",
  "run",
  "cloudfunctions",
  "firestore",
  "identitytoolkit",
  "cloudresourcemanager",
  "storage",
] as const;
export type Service = (typeof SERVICES)[number];

export class Google {
  /** `projects/<id>`. */
  readonly parent: string;

  constructor(
    private readonly client: RestClient,
    private readonly memo: Memo,
    readonly project: string,
    readonly region: string,
  ) {
    this.parent = path`projects/${project}`;
  }

  get(service: Service, target: string): Promise<JsonObject> {
    return this.memo(`${service} ${target}`, () => this.client.send({ service, method: "GET", path: target }));
  }

  /** A read, though Google takes it as a POST. */
  projectPolicy(project: string): Promise<JsonObject> {
    const target = `${path`v1/projects/${project}`}:getIamPolicy`;
    const body = { options: { requestedPolicyVersion: 3 } };
    const request = { service: "cloudresourcemanager", method: "POST", path: target, body, isRead: true };
    return this.memo(target, () => this.client.send(request));
  }

  find(service: Service, target: string): Promise<JsonObject | undefined> {
    return orAbsent(this.get(service, target));
  }

  /** Throws after the last page when Google says that some locations did not answer. */
  async *pages(service: Service, target: string): AsyncGenerator<JsonObject> {
    const missed: string[] = [];
    const seen = new Set<string>();
    for (let token = ""; !seen.has(token);) {
      seen.add(token);
      const query = token && `${target.includes("?") ? "&" : "?"}pageToken=${encodeURIComponent(token)}`;
      const page = await this.get(service, target + query).catch((error: unknown) => {
        // A project that has not enabled a service has none of its resources.
        if (!token && isDisabled(error)) return {} as JsonObject;
        throw error;
      });
      missed.push(
        ...strings(page.unreachable),
        ...strings(page.unreachables),
        ...blocks(page.warnings).map((one) => text(one.region ?? one.code)),
      );
      yield page;
      token = text(page.nextPageToken);
    }
    if (missed.length > 0)
      throw new CloudError(`Google listed only a part: ${missed.map(lastSegment).join(", ")} did not answer.`, "error");
  }
}

export function isDisabled(error: unknown): boolean {
  return error instanceof CloudError && error.reply.code === "disabled";
}

/** `number` is the project's, once it is known. */
function explain({ status, body }: RestReply, { service }: RestRequest, number?: string): CloudError {
  const said = text(at(body, "error.message")).slice(0, 300);
  const reasons = [...blocks(at(body, "error.errors")), ...blocks(at(body, "error.details"))]
    .map((one) => text(one.reason))
    .join();
  if (status === 401)
    return new CloudError("Google rejected the credentials. They may have expired or been revoked.", "credentials", {
      status,
    });
  // Compute throttles with a 403.
  if (status === 429 || /rate_?Limit_?Exceeded/i.test(reasons)) {
    return new CloudError(`Google kept throttling calls to ${service}. Scan again later.`, "throttled", { status });
  }
  if (/SERVICE_DISABLED|accessNotConfigured/.test(reasons)) {
    const consumers = blocks(at(body, "error.details")).map((one) => lastSegment(at(one, "metadata.consumer")));
    const other = number && consumers.find((consumer) => /^\d+$/.test(consumer) && consumer !== number);
    // That says nothing of what the scanned project holds.
    if (other) {
      const message = `The API ${service}.googleapis.com is not enabled in the credentials' own project, ${other}. Enable it there.`;
      return new CloudError(message, "denied", { status, code: "disabled elsewhere" });
    }
    return new CloudError(`The API ${service}.googleapis.com is not enabled for this project.`, "denied", {
      status,
      code: "disabled",
    });
  }
  if (status === 403) return new CloudError(`Access denied by ${service}: ${said}`, "denied", { status });
  const code = status === 404 && !isBlank(body.error) ? "absent" : undefined;
  return new CloudError(`Google answered ${status} from ${service}: ${said}`, "error", {
    status,
    code,
    transient: status >= 500,
  });
}

/** Where to ask how the operation that a call started is going, if it started one. */
function operationPath({ path: target }: RestRequest, reply: JsonObject): string | undefined {
  const name = text(reply.name);

  if (["compute#operation", "sql#operation"].includes(text(reply.kind)))
    return target.replace(/\/instances\/.*/, path`/operations/${name}`);
  return /(^|\/)operations\//.test(name) ? `${target.split("/")[0]}/${name}` : undefined;
}

/** How to call the named services as the account. */
export function googleVendor(
  account: Account,
  access: Access,
  services: readonly string[] = SERVICES,
): Vendor & { credentials(): Promise<GoogleCredentials> } {
  const { project, endpoint, [access]: auth } = account.config as ConfigOf<"gcp">;
  let found: Promise<GoogleCredentials> | undefined;
  const credentials = () => (found ??= googleCredentials(auth!, account.secrets?.[access], endpoint !== undefined));
  return {
    name: "Google Cloud",
    key: `gcp:${project}`,
    perSecond: 40,
    baseUrl(service) {
      if (!services.includes(service)) throw new UserError(`The plan names an unknown Google service, ${service}.`);
      return endpoint ?? `https://${service}.googleapis.com`;
    },
    credentials,
    authorization: async () => `Bearer ${(await (await credentials()).token()).token}`,
    explain,
  };
}

export function connectGoogle(account: Account, access: Access, transport: Transport): Driver {
  const config = account.config as ConfigOf<"gcp">;
  const { project } = config;
  const { credentials, ...vendor } = googleVendor(account, access);
  let number: string | undefined;
  const clientOf = (differences: Partial<Vendor> = {}) =>
    new RestClient(
      { ...vendor, explain: (reply, request) => explain(reply, request, number), ...differences },
      transport,
    );
  const reaching = (services: string[]) => ({ baseUrl: googleVendor(account, access, services).baseUrl });
  const client = clientOf();

  return {
    regions: config.regions,
    api: ({ memo, region }) => new Google(client, memo, project, region),
    async identity() {
      await client
        .send({ service: "cloudresourcemanager", method: "GET", path: path`v1/projects/${project}` })
        .then(({ projectNumber }) => (number = text(projectNumber)))
        .catch((error: unknown) => {
          if (!(error instanceof CloudError)) throw error;
          // The credentials were accepted, and a scan does not need this API.
          if (error.reply.code === "disabled" || error.reply.status === 404) return;
          if (error.failure !== "denied") throw error;
          throw new CloudError(
            `The project ${project} does not exist, or the credentials lack resourcemanager.projects.get on it.`,
            "denied",
            { cause: error },
          );
        });
      return { cloud: "gcp", account: project, principal: (await credentials()).principal };
    },
    async providerCredentials() {
      const { token, expiresAt } = await (await credentials()).token();
      return { env: { GOOGLE_OAUTH_ACCESS_TOKEN: token }, expiresAt };
    },
    readIndex: () => readAssets(clientOf(reaching(ASSET_SERVICES)), project),
    findActor: (query, { memo }) =>
      findActor(clientOf({ ...reaching(["logging"]), perSecond: 1 }), memo, project, query),
    async send(call) {
      const request = requestOf(call);
      const reply = await client.send(request);
      const target = request.method !== "GET" && operationPath(request, reply);
      if (!target) return reply;
      return transport.poll(call.summary, 3600, async () => {
        const operation = await client.send({ service: call.service, method: "GET", path: target });
        const failure = at(operation, "error.errors.message") ?? at(operation, "error.message");
        if (operation.error)
          throw new CloudError(`${call.summary} failed: ${text(failure).slice(0, 300)}`, "error", {
            code: "operation failed",
          });
        return operation.done === true || operation.status === "DONE" ? operation : undefined;
      });
    },
  };
}
