/** The provider registry protocol, which Terraform and OpenTofu share, and the network mirror protocol. */
import { z } from "zod";
import { jsonIfAny, refusal, request, type Reply } from "../../base/http";
import { UserError } from "../../base/user-error";
import { tokenVariable } from "../../code/modules/registry";
import { addressPath, ARCH, OS, PLATFORM, type ProviderAddress } from "./address";
import type { CliConfig } from "./cli-config";
import { isSignedBy } from "./openpgp";
import type { Environment } from "../../base/environment";
import type { PackageSource } from "./types";

export interface RemoteContext {
  config: CliConfig;
  env: Environment;
  /** The lock file has hashes, which the package will have to match. */
  isPinned: boolean;
  signal?: AbortSignal;
}

const TIMEOUT_MS = 30_000;
const LOOPBACK = /^(localhost|127\.0\.0\.1)(:\d+)?$/;

const link = z.string().refine((text) => URL.canParse(text, "https://host/"));
const discoverySchema = z.object({ "providers.v1": link });
const versionsSchema = z.object({
  versions: z
    .array(
      z.object({
        version: z.string(),
        protocols: z.array(z.string()).nullish(),
        platforms: z.array(z.object({ os: z.string(), arch: z.string() })).nullish(),
      }),
    )
    .nullish(),
});
const packageSchema = z.object({
  filename: z.string(),
  shasum: z.string().regex(/^[\da-f]{64}$/i),
  download_url: link,
  shasums_url: link,
  shasums_signature_url: link.nullish(),
  signing_keys: z.object({ gpg_public_keys: z.array(z.object({ ascii_armor: z.string() })).nullish() }).nullish(),
});
const mirrorIndexSchema = z.object({ versions: z.record(z.string(), z.unknown()) });
const mirrorVersionSchema = z.object({
  archives: z.record(z.string(), z.object({ url: link, hashes: z.array(z.string()).nullish() })),
});

export function registrySource(address: ProviderAddress, context: RemoteContext): PackageSource {
  const { host, namespace, type } = address;
  let base: Promise<Server> | undefined;

  async function discover(): Promise<Server> {
    const url = new URL(`${LOOPBACK.test(host) ? "http" : "https"}://${host}/.well-known/terraform.json`);
    const services =
      discoverySchema.safeParse(context.config.host?.[host]?.services).data ??
      (await new Server(url, host, context).json(url, discoverySchema));
    if (!services) throw new UserError(`${host} is not a provider registry. Check the provider's source.`, "not-found");
    return new Server(folderUrl(services["providers.v1"], url), host, context);
  }

  return {
    host,
    async versions() {
      const server = await (base ??= discover());
      const listed = await server.json(new URL(`${namespace}/${type}/versions`, server.base), versionsSchema);
      return (listed?.versions ?? [])
        .filter(({ protocols }) => !protocols?.length || protocols.some((it) => /^[56](\.|$)/.test(it)))
        .filter(({ platforms }) => !platforms || platforms.some(({ os, arch }) => os === OS && arch === ARCH))
        .map(({ version }) => version);
    },
    async find(version) {
      const server = await (base ??= discover());
      const at = new URL(`${namespace}/${type}/${version}/download/${OS}/${ARCH}`, server.base);
      const found = await server.json(at, packageSchema);
      if (!found) return [];
      const checksums = await server.bytes(new URL(found.shasums_url, at));
      const keys = found.signing_keys?.gpg_public_keys?.map((key) => key.ascii_armor) ?? [];
      const refuse = (reason: string): UserError => new UserError(`${host} ${reason}`, "forbidden");
      if (keys.length > 0) {
        const signature = found.shasums_signature_url && (await server.bytes(new URL(found.shasums_signature_url, at)));
        if (!signature || !isSignedBy(keys, checksums, signature)) {
          throw refuse(
            "has no valid RSA or Ed25519 signature on its checksums, so it was refused. Tell its publisher, or put a copy that you trust in a mirror.",
          );
        }
      } else if (!context.isPinned) {
        // OpenTofu's registry has no key for some providers.
        throw refuse("has no signature for it. Commit a .terraform.lock.hcl, so that its hashes can be checked.");
      }
      const shasum = found.shasum.toLowerCase();
      const lines = checksums.toString().split("\n");
      const signed = lines.map((line) => line.trim().replace(/\s+\*?/g, " "));
      if (!signed.includes(`${shasum} ${found.filename}`)) {
        throw refuse("names a checksum that is not in the signed list, so it was refused. Tell its publisher.");
      }
      // As in Terraform, a registry's downloads get no token: their links carry their own.
      return [{ kind: "download", url: new URL(found.download_url, at), headers: {}, hashes: [`zh:${shasum}`] }];
    },
  };
}

export function networkMirrorSource(mirror: string, address: ProviderAddress, context: RemoteContext): PackageSource {
  const base = folderUrl(mirror);
  const open = (): Server => new Server(base, base.host, context);
  // The dot keeps a host with a port from being read as a scheme.
  const fileUrl = (name: string): URL => new URL(`./${addressPath(address)}/${name}.json`, base);
  return {
    host: base.host,
    versions: async () => Object.keys((await open().json(fileUrl("index"), mirrorIndexSchema))?.versions ?? {}),
    async find(version) {
      const [server, at] = [open(), fileUrl(version)];
      const archive = (await server.json(at, mirrorVersionSchema))?.archives[PLATFORM];
      if (!archive) return [];
      const url = new URL(archive.url, at);
      return [{ kind: "download", url, headers: server.headersFor(url), hashes: archive.hashes ?? [] }];
    },
  };
}

function folderUrl(text: string, base?: URL): URL {
  return new URL(text.replace(/\/?$/, "/"), base);
}

/** A registry or mirror. The token of `host` goes only to the origin of `base`. */
class Server {
  constructor(
    readonly base: URL,
    private readonly host: string,
    private readonly context: RemoteContext,
  ) {
    if (base.protocol === "https:" || LOOPBACK.test(base.host)) return;
    throw new UserError(`${base.host} is not reached over HTTPS. Give it an https:// address.`, "forbidden");
  }

  headersFor(url: URL): Record<string, string> {
    const { env, config } = this.context;
    const token = env[tokenVariable(this.host)] || config.credentials?.[this.host]?.token;
    return token && url.origin === this.base.origin ? { authorization: `Bearer ${token}` } : {};
  }

  /** Undefined when the server has no such thing. */
  async json<T>(url: URL, schema: z.ZodType<T>): Promise<T | undefined> {
    const reply = await this.get(url, this.headersFor(url));
    if (reply.status === 404) return undefined;
    if (reply.status === 401 || reply.status === 403) {
      const advice = `If the provider is private, set ${tokenVariable(this.host)}.`;
      throw new UserError(`${url.host} denied access (${reply.status}). ${advice}`, "forbidden");
    }
    if (reply.status !== 200) throw refusal(reply, `ask ${url.host} for it`);
    const parsed = schema.safeParse(jsonIfAny(reply));
    if (parsed.success) return parsed.data;
    throw new UserError(`${url.host} does not answer as a registry or mirror does. Check its address.`, "unavailable");
  }

  async bytes(url: URL): Promise<Buffer> {
    const reply = await this.get(url, {});
    if (reply.status !== 200) throw refusal(reply, `download its checksums from ${url.host}`);
    return reply.body;
  }

  private get(url: URL, headers: Record<string, string>): Promise<Reply> {
    return request(url, { headers, signal: this.context.signal, timeoutMs: TIMEOUT_MS });
  }
}
