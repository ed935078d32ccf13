import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { messageOf, UserError } from "../../base/user-error";
import type { InstalledProvider, ResourceSchema, ValueType } from "../types";
import type { Protocol } from "../wire/messages";
import type { Connection } from "./connection";
import { hasKind } from "./errors";
import type { ProcessGroup } from "./process-group";

/** The name under which the provider block's own schema is kept. No resource type has a dot. */
export const PROVIDER_BLOCK = "provider.block";
/** Before a type's name, for the schema of its `list` block. */
export const LIST_PREFIX = "list.";
const SCHEMA_TIMEOUT_MS = 120_000;

export interface IdentitySchema {
  version: number;
  type: ValueType;
}

interface Index {
  protocol: Protocol;
  /** Whether a process works without first being asked for its schema. */
  schemaOptional: boolean;
  /** Each schema's length in bytes, by type. A file of another length is damaged. */
  sizes: Record<string, number>;
  identities: Record<string, IdentitySchema>;
}

/** Remembers a promise until it rejects. */
function remember<Value>(map: Map<string, Promise<Value>>, key: string, make: () => Promise<Value>): Promise<Value> {
  let promise = map.get(key);
  if (!promise) {
    map.set(key, (promise = make()));
    promise.catch(() => map.get(key) === promise && map.delete(key));
  }
  return promise;
}

/** A folder for each provider, with an index and a file for each type. Other processes may share it. */
export class SchemaCache {
  private readonly indexes = new Map<string, Promise<Index>>();
  private readonly schemas = new Map<string, Promise<ResourceSchema | undefined>>();
  private readonly asked = new WeakSet<Connection>();

  constructor(
    private readonly cacheDir: string,
    private readonly processes: ProcessGroup,
  ) {}

  /** Readies a new process for other calls, and fills the cache from it if need be. */
  async prepare(connection: Connection): Promise<void> {
    const { schemaOptional } = await this.index(connection.process.provider, connection);
    if (schemaOptional || this.asked.has(connection)) return;
    await connection.call("schema", {}, { timeoutMs: SCHEMA_TIMEOUT_MS });
  }

  schema(provider: InstalledProvider, type: string): Promise<ResourceSchema | undefined> {
    return remember(this.schemas, `${provider.hash}/${type}`, async () => {
      const index = await this.index(provider);
      const loaded = this.indexes.get(provider.hash);
      if (!Object.hasOwn(index.sizes, type)) return undefined;
      const file = join(this.folderOf(provider), `${type}.pb`);
      let bytes = await readFile(file).catch(() => undefined);
      if (bytes?.length !== index.sizes[type]) {
        if (this.indexes.get(provider.hash) === loaded) this.indexes.delete(provider.hash);
        await remember(this.indexes, provider.hash, () => this.fill(provider));
        bytes = await readFile(file);
      }
      return (await import("../wire/schema")).decodeSchema(index.protocol, bytes!, type === PROVIDER_BLOCK);
    });
  }

  async identity(provider: InstalledProvider, type: string): Promise<IdentitySchema | undefined> {
    const { identities } = await this.index(provider);
    return Object.hasOwn(identities, type) ? identities[type] : undefined;
  }

  async listableTypes(provider: InstalledProvider): Promise<string[]> {
    const names = Object.keys((await this.index(provider)).sizes);
    return names.filter((name) => name.startsWith(LIST_PREFIX)).map((name) => name.slice(LIST_PREFIX.length));
  }

  private folderOf(provider: InstalledProvider): string {
    return join(this.cacheDir, "schemas-2", encodeURIComponent(provider.hash));
  }

  private async index(provider: InstalledProvider, connection?: Connection): Promise<Index> {
    // The process that another caller is filling the cache from may be stopped, which is no reason for us to fail.
    await this.indexes.get(provider.hash)?.catch(() => {});
    return remember(this.indexes, provider.hash, async () => {
      try {
        return JSON.parse(await readFile(join(this.folderOf(provider), "index.json"), "utf8")) as Index;
      } catch {
        return this.fill(provider, connection);
      }
    });
  }

  private async fill(provider: InstalledProvider, given?: Connection): Promise<Index> {
    const connection = given ?? (await this.processes.start(provider, {}));
    try {
      const { index, files } = await fetchSchemas(connection);
      this.asked.add(connection);
      await publish(this.folderOf(provider), index, files).catch((cause: unknown) => {
        const problem = `Provider schemas cannot be kept in ${this.cacheDir}: ${messageOf(cause)}.`;
        throw new UserError(`${problem} Make that folder writable.`, "unavailable", { cause });
      });
      return index;
    } finally {
      if (!given) await connection.process.stop();
    }
  }
}

async function fetchSchemas(connection: Connection): Promise<{ index: Index; files: [string, Uint8Array][] }> {
  const options = { timeoutMs: SCHEMA_TIMEOUT_MS };
  const reply = await connection.call("schema", {}, options);
  const { identities } = await connection.call("identitySchemas", {}, options).catch((error: unknown) => {
    if (hasKind(error, "unimplemented")) return { identities: [] };
    throw error;
  });
  const isSafe = ({ name }: { name: string }): boolean => /^[\w-]+$/.test(name);
  const files = [
    { name: PROVIDER_BLOCK, schema: reply.provider },
    ...reply.resources.filter(isSafe),
    ...reply.lists.filter(isSafe).map(({ name, schema }) => ({ name: LIST_PREFIX + name, schema })),
  ].map(({ name, schema }): [string, Uint8Array] => [name, schema ?? new Uint8Array()]);
  const identityEntries = identities.map(({ name, schema }) => {
    const types = schema.attributes.map(({ name, type }) => [
      name,
      JSON.parse(Buffer.from(type).toString()) as ValueType,
    ]);
    return [name, { version: schema.version ?? 0, type: ["object", Object.fromEntries(types)] }];
  });
  const index: Index = {
    protocol: connection.protocol,
    schemaOptional: reply.capabilities?.schemaOptional ?? false,
    sizes: Object.fromEntries(files.map(([name, bytes]) => [name, bytes.length])),
    identities: Object.fromEntries(identityEntries),
  };
  return { index, files };
}

/** Every file appears whole or not at all, and the index last, so a reader never finds half a cache. */
async function publish(folder: string, index: Index, files: [string, Uint8Array][]): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(`${folder}.draft-`);
  try {
    await pLimit(8).map(files, ([name, bytes]) => writeFile(join(draft, `${name}.pb`), bytes));
    await writeFile(join(draft, "index.json"), JSON.stringify(index));
    await rename(draft, folder).catch(async () => {
      // The folder is there: another process was faster, or it is damaged. It may be in use, so it stays in place.
      const move = (name: string): Promise<void> => rename(join(draft, name), join(folder, name));
      await pLimit(8).map(files, ([name]) => move(`${name}.pb`));
      await move("index.json");
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
