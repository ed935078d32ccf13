/** Terraform's module registry protocol. */
import semver from "semver";
import { z } from "zod";
import { flatHeaders, jsonIfAny, request, type Reply } from "../../base/http";
import { UserError } from "../../base/user-error";
import { satisfiesConstraint } from "./version-constraint";

export interface Registry {
  host: string;
  token?: string;
}

const TIMEOUT_MS = 20_000;
const discoverySchema = z.object({ "modules.v1": z.string() });
const versionsSchema = z.object({
  modules: z.array(z.object({ versions: z.array(z.object({ version: z.string() })) })),
});

/** The newest that the constraint allows, as `terraform init` would choose. */
export async function newestVersion(registry: Registry, name: string, constraint?: string): Promise<string> {
  const { modules } = await readJson(registry, await endpoint(registry, `${name}/versions`), versionsSchema);
  const versions = modules.flatMap((module) => module.versions.map(({ version }) => version));
  const [newest] = semver.rsort(
    versions.filter((version) => satisfiesConstraint(version, constraint)),
    { loose: true },
  );
  if (!newest)
    throw new UserError(`${registry.host} has no version of ${name} that fits "${constraint ?? ""}"`, "not-found");
  return newest;
}

/** The source address at which a version is kept. */
export async function downloadAddress(registry: Registry, name: string, version: string): Promise<string> {
  const url = await endpoint(registry, `${name}/${version}/download`);
  const response = await askRegistry(registry, url);
  const address =
    flatHeaders(response)["x-terraform-get"] ??
    z.object({ location: z.string() }).safeParse(jsonIfAny(response)).data?.location;
  if (!address) throw new UserError(`${registry.host} does not say where ${name} is kept`, "unavailable");
  return /^\.{0,2}\//.test(address) ? new URL(address, url).href : address;
}

async function endpoint(registry: Registry, path: string): Promise<URL> {
  const isLoopback = /^(localhost|127\.0\.0\.1):\d+$/.test(registry.host);
  const discovery = new URL(`${isLoopback ? "http" : "https"}://${registry.host}/.well-known/terraform.json`);
  const services = await readJson(registry, discovery, discoverySchema);
  return new URL(path, new URL(services["modules.v1"].replace(/\/?$/, "/"), discovery));
}

async function readJson<T>(registry: Registry, url: URL, schema: z.ZodType<T>): Promise<T> {
  const result = schema.safeParse(jsonIfAny(await askRegistry(registry, url)));
  if (!result.success) throw new UserError(`${registry.host} does not answer as a module registry`, "unavailable");
  return result.data;
}

/** The token goes only to the registry's own host. */
export async function askRegistry({ host, token }: Registry, url: URL, maxBytes?: number): Promise<Reply> {
  const headers = token && url.host === host ? { authorization: `Bearer ${token}` } : undefined;
  const response = await request(url, { headers, maxBytes, timeoutMs: TIMEOUT_MS });
  if (response.status < 300) return response;
  const advice = [401, 403, 404].includes(response.status)
    ? `. If the module is private, set ${tokenVariable(host)}`
    : "";
  throw new UserError(`${url.host} answered ${response.status}${advice}`, "unavailable");
}

export function tokenVariable(host: string): string {
  return `TF_TOKEN_${host.replace(/:\d+$/, "").replaceAll("-", "__").replaceAll(".", "_")}`;
}
