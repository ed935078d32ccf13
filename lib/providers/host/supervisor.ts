import pLimit from "p-limit";
import { unlessAborted, withDeadline, withSignal } from "../../base/cancel";
import { isObject, type Json, type JsonObject } from "../../base/json";
import type { ProviderSetup } from "../types";
import { convertConfig } from "../values/convert";
import { encodeObject } from "../wire/codec";
import type { Method, Reply } from "../wire/messages";
import type { CallOptions, Connection, ListEvents } from "./connection";
import { CallError, hasKind, secretsInObject, secretsInSettings } from "./errors";
import { providerName } from "./plugin-process";
import { ProcessGroup } from "./process-group";
import { PROVIDER_BLOCK, type SchemaCache } from "./schema-cache";

export const CLIENT_CAPABILITIES = { writeOnlyAllowed: true };
/** Providers send it in their user agent, and some refuse a feature to an older one. */
const TERRAFORM_VERSION = "1.15.0";
const RENEW_BEFORE_MS = 5 * 60_000;
const MIN_RENEWAL_GAP_MS = 10_000;
const MIN_CONFIGURE_TIMEOUT_MS = 30_000;
const MAX_FAILED_STARTS = 3;

/** A configured process. */
interface Session {
  connection: Connection;
  renewAt: number;
  expiresAt: number;
  calls: number;
  /** It takes no new calls, and ends after its last. */
  isRetired: boolean;
}

/** Keeps one setup's provider running: starts it, renews its credentials, and replaces it after a crash or a hang. */
export class Supervisor {
  readonly processes = new ProcessGroup();
  private current?: Session;
  private starting?: Promise<Session>;
  private failedStarts: unknown[] = [];
  /** Where the calls that a crash cut short get their second try. */
  private spare?: Session;
  private readonly oneAtATime = pLimit(1);

  constructor(
    private readonly schemas: SchemaCache,
    private readonly timeoutMs: number,
  ) {}

  get isWarm(): boolean {
    return isUsable(this.current);
  }

  async ready(setup: ProviderSetup, signal?: AbortSignal): Promise<void> {
    this.failedStarts = [];
    await unlessAborted(this.session(setup), signal);
  }

  call<Name extends Method>(
    setup: ProviderSetup,
    method: Name,
    request: object,
    given: Partial<CallOptions>,
  ): Promise<Reply<Name>> {
    const options = { timeoutMs: this.timeoutMs, ...given };
    return this.run(setup, method, options, (to) => to.call(method, request, options));
  }

  list(setup: ProviderSetup, request: object, options: CallOptions): Promise<ListEvents> {
    return this.run(setup, "list", options, (to) => to.list(request, options));
  }

  private async run<Result>(
    setup: ProviderSetup,
    method: Method,
    options: CallOptions,
    work: (connection: Connection) => Promise<Result>,
  ): Promise<Result> {
    const send = (session: Session): Promise<Result> => use(session, work);
    const session = await unlessAborted(this.session(setup), options.signal);
    try {
      return await send(session);
    } catch (error) {
      this.processes.closed.throwIfAborted();
      if (!hasKind(error, "crash") || method === "apply") throw error;
    }
    // Any call in flight may have caused the crash. Each is tried again alone, so that only the cause fails twice.
    const secondTry = this.oneAtATime(async () => {
      try {
        options.signal?.throwIfAborted();
        if (!isUsable(this.spare) || Date.now() >= this.spare!.renewAt) {
          retire(this.spare);
          this.spare = await this.start(setup);
        }
        return await send(this.spare!);
      } finally {
        if (this.oneAtATime.pendingCount === 0) retire(this.spare);
      }
    });
    return unlessAborted(secondTry, options.signal);
  }

  private async session(setup: ProviderSetup): Promise<Session> {
    const old = this.current;
    if (old && isUsable(old) && Date.now() < old.renewAt) return old;
    return (this.starting ??= this.replace(setup, old).finally(() => (this.starting = undefined)));
  }

  private async replace(setup: ProviderSetup, old: Session | undefined): Promise<Session> {
    try {
      this.current = await this.start(setup);
      retire(old);
      return this.current;
    } catch (error) {
      if (!old || !isUsable(old) || Date.now() >= old.expiresAt) throw error;
      old.renewAt = renewalTime(old.expiresAt);
      return old;
    }
  }

  /** After a few failures in a row the rest of a scan's resources fail at once. The next `ready` tries afresh. */
  private async start(setup: ProviderSetup): Promise<Session> {
    if (this.failedStarts.length >= MAX_FAILED_STARTS) throw this.failedStarts.at(-1);
    try {
      const session = await this.configure(setup);
      this.failedStarts = [];
      return session;
    } catch (error) {
      this.failedStarts.push(error);
      throw error;
    }
  }

  private async configure(setup: ProviderSetup): Promise<Session> {
    const timeoutMs = Math.max(this.timeoutMs, MIN_CONFIGURE_TIMEOUT_MS);
    const tooLate = (): Error =>
      new CallError("timeout", `${providerName(setup.provider)} got no credentials in time.`);
    // Others may be waiting for this process, so the signal of whoever asked first must not end its start.
    const credentials = withSignal(this.processes.closed, () =>
      withDeadline(timeoutMs, tooLate, () => setup.credentials()),
    );
    const { env, settings = {}, expiresAt: expiry } = await credentials;
    const connection = await this.processes.start(setup.provider, env);
    try {
      await this.schemas.prepare(connection);
      const schema = (await this.schemas.schema(setup.provider, PROVIDER_BLOCK))!;
      const config = convertConfig(schema, overlay(setup.settings, settings) as JsonObject, "drop");
      connection.secrets.push(...secretsInSettings(settings), ...secretsInObject(schema, config));
      const request = {
        terraformVersion: TERRAFORM_VERSION,
        config: { msgpack: encodeObject(config, schema) },
        client: CLIENT_CAPABILITIES,
      };
      await connection.call("configure", request, { timeoutMs });
    } catch (error) {
      await connection.process.stop();
      if (!hasKind(error, "refused")) throw error;
      throw new CallError("refused", `${providerName(setup.provider)} could not be configured: ${error.message}`);
    }
    const expiresAt = expiry?.getTime() ?? Infinity;
    return { connection, expiresAt, renewAt: renewalTime(expiresAt), calls: 0, isRetired: false };
  }
}

function isUsable(session: Session | undefined): boolean {
  return session !== undefined && !session.isRetired && session.connection.process.isRunning;
}

function retire(session: Session | undefined): void {
  if (!session) return;
  session.isRetired = true;
  if (session.calls === 0) void session.connection.process.stop();
}

async function use<Result>(session: Session, work: (connection: Connection) => Promise<Result>): Promise<Result> {
  session.calls++;
  try {
    return await work(session.connection);
  } catch (error) {
    // A call that timed out may still be retrying, or holding a lock that later calls would wait for.
    if (hasKind(error, "crash") || hasKind(error, "timeout")) session.isRetired = true;
    throw error;
  } finally {
    session.calls--;
    if (session.isRetired) retire(session);
  }
}

/** Credentials that are short-lived from the start are renewed at half their life. */
function renewalTime(expiresAt: number): number {
  const left = expiresAt - Date.now();
  return Date.now() + Math.max(left - RENEW_BEFORE_MS, left / 2, MIN_RENEWAL_GAP_MS);
}

/** Merges objects, and a single block with a single block, so that a secret can join a block's other settings. */
function overlay(base: Json | undefined, top: Json): Json {
  if (Array.isArray(base) && Array.isArray(top) && base.length === 1 && top.length === 1)
    return [overlay(base[0], top[0]!)];
  if (!isObject(base) || !isObject(top)) return top;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(top).map(([name, value]) => [name, overlay(base[name], value)])),
  };
}
