import { setMaxListeners } from "node:events";
import { currentSignal } from "../../base/cancel";
import type { JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import type {
  AttributePath,
  HostedProvider,
  ImportKey,
  Listing,
  ProviderObject,
  ProviderPlan,
  ProviderSetup,
  ResourceSchema,
  StoredObject,
} from "../types";
import { convertConfig, convertValue } from "../values/convert";
import { equalValues } from "../values/equal";
import { attributesAlong, withoutWriteOnly } from "../values/marks";
import { proposedState } from "../values/proposed-state";
import { typeOfBlock, valueAt } from "../values/value-types";
import { type Decoded, decodeObject, decodeValue, encodeObject, encodeValue } from "../wire/codec";
import type { Method, Replies, Reply, WireIdentity } from "../wire/messages";
import type { CallOptions } from "./connection";
import { pathOf, secretsInObject } from "./errors";
import { providerName } from "./plugin-process";
import { closedError } from "./process-group";
import { LIST_PREFIX, type SchemaCache } from "./schema-cache";
import { CLIENT_CAPABILITIES as client, type Supervisor } from "./supervisor";

/** Some changes take a cloud an hour, and providers have their own limits for them. */
const APPLY_TIMEOUT_MS = 3 * 60 * 60_000;
/** The protocol asks for a limit. A listing that reaches it says so. */
const LIST_LIMIT = 1_000_000;
/** No `provider_meta`: MessagePack's null. */
const meta = { msgpack: Uint8Array.of(0xc0) };

/** One holder's use of a supervised provider. */
export class ProviderLease implements HostedProvider {
  private isReleased = false;

  constructor(
    private readonly setup: ProviderSetup,
    private readonly supervisor: Supervisor,
    private readonly schemas: SchemaCache,
    private readonly onRelease: () => void,
  ) {}

  schema(type: string): Promise<ResourceSchema | undefined> {
    return this.schemas.schema(this.setup.provider, type);
  }

  async upgrade(stored: StoredObject, signal?: AbortSignal): Promise<ProviderObject> {
    const { type, schemaVersion: version, attributes } = stored;
    const schema = await this.requireSchema(type);
    if (version > schema.version) throw this.tooOld(type);
    const raw = stored.flat
      ? { flatmap: Object.entries(attributes).map(([key, value]) => ({ key, value: String(value) })) }
      : { json: Buffer.from(JSON.stringify(attributes)) };
    const secrets = (): string[] => secretsInObject(schema, attributes);
    const reply = await this.call("upgrade", { type, version, stored: raw }, { signal, secrets });
    return {
      type,
      value: this.present(this.knownState(schema, reply)),
      private: stored.private ? Buffer.from(stored.private, "base64") : undefined,
      identity: await this.upgradeIdentity(stored, signal),
    };
  }

  async import(type: string, key: ImportKey, signal?: AbortSignal): Promise<ProviderObject | undefined> {
    const schema = await this.requireSchema(type);
    const by = "id" in key ? key : { identity: wireIdentity(await this.encodeIdentity(type, key.identity)) };
    const { resources, deferred } = await this.call("import", { type, ...by, client }, { signal });
    // Old providers add the resource's rules or attachments, as objects of other types.
    const own = resources.find((resource) => resource.type === type);
    const value = (own || deferred) && this.state(schema, { ...own, deferred }).value;
    return value ? { type, value, ...carried(own!) } : undefined;
  }

  async listableTypes(): Promise<Record<string, string[]>> {
    const entries = (await this.schemas.listableTypes(this.setup.provider)).map(async (type) => {
      const { attributes } = await this.requireSchema(LIST_PREFIX + type);
      return [type, Object.keys(attributes).filter((name) => attributes[name]!.required)] as const;
    });
    return Object.fromEntries(await Promise.all(entries));
  }

  async list(type: string, given: JsonObject, silenceMs: number, signal?: AbortSignal): Promise<Listing> {
    const schema = await this.schema(LIST_PREFIX + type);
    const identity = await this.schemas.identity(this.setup.provider, type);
    if (!schema || !identity) throw this.fault(`cannot list ${type}`);
    const config = { msgpack: encodeObject(convertConfig(schema, given, "drop"), schema) };
    const options = { timeoutMs: silenceMs, signal: this.signalFor(signal) };
    const { events, error } = await this.supervisor.list(this.setup, { type, config, limit: LIST_LIMIT }, options);
    const items = events.flatMap(({ identity: found, displayName = "" }) => {
      const value = found?.data?.msgpack?.length ? decodeValue(found.data.msgpack, identity.type).value : null;
      return value ? [{ identity: value as JsonObject, displayName }] : [];
    });
    const isCut = events.length >= LIST_LIMIT;
    return { items, error: error ?? (isCut ? `There are more than ${LIST_LIMIT} of them.` : undefined) };
  }

  async read(prior: ProviderObject, signal?: AbortSignal): Promise<ProviderObject | undefined> {
    const schema = await this.requireSchema(prior.type);
    const secrets = (): string[] => secretsInObject(schema, prior.value);
    const reply = await this.call("read", priorRequest(schema, prior), { signal, secrets });
    const value = this.knownState(schema, reply);
    return value ? { type: prior.type, value, ...carried(reply) } : undefined;
  }

  async plan(prior: ProviderObject, given: JsonObject, signal?: AbortSignal): Promise<ProviderPlan> {
    const schema = await this.requireSchema(prior.type);
    const config = convertConfig(schema, given);
    const request = {
      ...priorRequest(schema, prior),
      config: { msgpack: encodeObject(config, schema) },
      proposed: { msgpack: encodeObject(proposedState(schema, prior.value, config), schema) },
    };
    const secrets = (): string[] => [prior.value, config].flatMap((object) => secretsInObject(schema, object));
    const reply = await this.call("plan", request, { signal, secrets });
    const { value, unknownPaths } = this.state(schema, reply);
    const planned = this.present(value);
    const paths = new Map(reply.replace.map(pathOf).map((path) => [JSON.stringify(path), path]));
    return {
      planned,
      unknownPaths,
      replacePaths: [...paths.values()].filter((path) => isChanged(schema, prior.value, planned, unknownPaths, path)),
      legacyTypeSystem: reply.legacyTypeSystem ?? false,
      raw: {
        prior: request.prior.msgpack,
        config: request.config.msgpack,
        planned: reply.state?.msgpack ?? encodeObject(planned, schema),
        ...carried(reply),
      },
    };
  }

  async planNew(type: string, given: JsonObject): Promise<Pick<ProviderPlan, "planned" | "unknownPaths">> {
    const schema = await this.requireSchema(type);
    const config = convertConfig(schema, given);
    const [whole, proposed] = [config, withoutWriteOnly(schema, config)].map((object) => ({
      msgpack: encodeObject(object, schema),
    }));
    const request = { type, prior: meta, config: whole, proposed, meta, client };
    const reply = await this.call("plan", request, { secrets: () => secretsInObject(schema, config) });
    const { value, unknownPaths } = this.state(schema, reply);
    return { planned: this.present(value), unknownPaths };
  }

  async validate(type: string, given: JsonObject, signal?: AbortSignal): Promise<void> {
    const schema = await this.requireSchema(type);
    const config = convertConfig(schema, given);
    const request = { type, config: { msgpack: encodeObject(config, schema) }, client };
    await this.call("validate", request, { signal, secrets: () => secretsInObject(schema, config) });
  }

  async apply(
    prior: ProviderObject,
    { raw, replacePaths }: ProviderPlan,
    signal?: AbortSignal,
  ): Promise<ProviderObject> {
    if (!this.setup.writable) throw new UserError("This provider was started for reading only.", "forbidden");
    if (replacePaths.length > 0)
      throw new UserError("This change would replace the resource, so it was not made.", "conflict");
    const schema = await this.requireSchema(prior.type);
    const base = priorRequest(schema, prior);
    if (Buffer.compare(base.prior.msgpack, raw.prior) !== 0) {
      throw new UserError("The resource is not as it was when this plan was made. Plan again.", "conflict");
    }
    const request = {
      ...base,
      planned: { msgpack: raw.planned },
      config: { msgpack: raw.config },
      private: raw.private,
      identity: wireIdentity(raw.identity),
    };
    const secrets = (): string[] =>
      [raw.prior, raw.config].flatMap((bytes) => secretsInObject(schema, decodeObject(bytes, schema).value!));
    const reply = await this.call("apply", request, { signal, secrets, timeoutMs: APPLY_TIMEOUT_MS });
    return { type: prior.type, value: this.present(this.state(schema, reply).value), ...carried(reply) };
  }

  release(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    this.onRelease();
  }

  private async call<Name extends Method>(
    method: Name,
    request: object,
    options: Partial<CallOptions>,
  ): Promise<Reply<Name>> {
    return this.supervisor.call(this.setup, method, request, { ...options, signal: this.signalFor(options.signal) });
  }

  private signalFor(own: AbortSignal | undefined): AbortSignal | undefined {
    if (this.isReleased) throw closedError();
    const signal = currentSignal(own);
    // A scan gives one signal to all its calls, which Node would take for a leak.
    if (signal) setMaxListeners(Infinity, signal);
    return signal;
  }

  /** Providers refuse to upgrade an identity that is already at their version. */
  private async upgradeIdentity(
    { type, identity }: StoredObject,
    signal?: AbortSignal,
  ): Promise<Uint8Array | undefined> {
    if (identity?.value == null) return undefined;
    const schema = await this.schemas.identity(this.setup.provider, type);
    if (!schema) return undefined;
    const version = identity.schemaVersion;
    if (version > schema.version) throw this.tooOld(type);
    if (version === schema.version) return encodeValue(convertValue(identity.value, schema.type), schema.type);
    const stored = { json: Buffer.from(JSON.stringify(identity.value)) };
    return carried(await this.call("upgradeIdentity", { type, version, stored }, { signal })).identity;
  }

  private async encodeIdentity(type: string, identity: JsonObject): Promise<Uint8Array> {
    const schema = await this.schemas.identity(this.setup.provider, type);
    if (!schema) throw this.fault(`cannot import a ${type} by its identity`);
    return encodeValue(convertValue(identity, schema.type), schema.type);
  }

  private async requireSchema(type: string): Promise<ResourceSchema> {
    const schema = await this.schema(type);
    if (!schema) throw this.fault(`has no resource type ${type}`);
    return schema;
  }

  /** A reply with no state at all is a fault. Only an explicit null says that a resource is gone. */
  private state(schema: ResourceSchema, { state, deferred }: Replies["read"]): Decoded<JsonObject | null> {
    if (deferred) throw this.fault("put off its answer until other changes are applied");
    let bytes = state?.msgpack;
    if (!bytes?.length) {
      if (!state?.json?.length) throw this.fault("answered without a resource");
      const object = JSON.parse(Buffer.from(state.json).toString()) as JsonObject | null;
      bytes = object ? encodeObject(convertConfig(schema, object, "drop"), schema) : meta.msgpack;
    }
    const { value, unknownPaths } = decodeObject(bytes, schema);
    return { value: value && withoutWriteOnly(schema, value), unknownPaths };
  }

  private knownState(schema: ResourceSchema, reply: Replies["read"]): JsonObject | null {
    const { value, unknownPaths } = this.state(schema, reply);
    if (unknownPaths.length > 0) throw this.fault("left some of the resource's values unknown");
    return value;
  }

  private present(value: JsonObject | null): JsonObject {
    if (!value) throw this.fault("answered without a resource");
    return value;
  }

  private tooOld(type: string): UserError {
    return this.fault(
      `is older than the one that wrote this ${type} to the state. Commit a lock file that names that one`,
    );
  }

  private fault(what: string): UserError {
    return new UserError(`${providerName(this.setup.provider)} ${what}.`, "unavailable");
  }
}

function wireIdentity(bytes: Uint8Array | undefined): WireIdentity | undefined {
  return bytes && { data: { msgpack: bytes } };
}

function priorRequest(schema: ResourceSchema, { type, value, ...rest }: ProviderObject) {
  const prior = { msgpack: encodeObject(withoutWriteOnly(schema, value), schema) };
  return { type, prior, private: rest.private, identity: wireIdentity(rest.identity), meta, client };
}

/** What goes back to the provider, unread, with the next call. */
function carried(reply: Replies["read"]): Pick<ProviderObject, "private" | "identity"> {
  const identity = reply.identity?.data?.msgpack;
  return {
    private: reply.private?.length ? reply.private : undefined,
    identity: identity?.length ? identity : undefined,
  };
}

/** Providers name paths that would force a replacement even where the plan leaves them as they are. */
function isChanged(
  schema: ResourceSchema,
  prior: JsonObject,
  planned: JsonObject,
  unknownPaths: AttributePath[],
  path: AttributePath,
): boolean {
  // A write-only value is null on both sides, so only the provider knows whether it changed.
  if (attributesAlong(schema, path).some(({ writeOnly }) => writeOnly)) return true;
  const overlaps = (other: AttributePath): boolean =>
    other.slice(0, path.length).every((step, at) => step === path[at]);
  if (unknownPaths.some(overlaps)) return true;
  const [before, after] = [prior, planned].map((object) => valueAt(object, typeOfBlock(schema), path));
  const type = (after ?? before)?.type;
  return type !== undefined && !equalValues(before?.value ?? null, after?.value ?? null, type);
}
