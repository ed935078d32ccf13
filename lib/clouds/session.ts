import { currentSignal, unlessAborted, withSignal } from "../base/cancel";
import { UserError } from "../base/user-error";
import type { Access, Account, Identity } from "./account";
import { nameOf, takeInventory } from "./inventory";
import type { Kind, Reading, Target } from "./kind";
import { cloudModule } from "./registry";
import { runCall } from "./run-call";
import type { CloudSession, SessionOptions } from "./session-types";
import { Sweep } from "./sweep";
import { createTransport, failureOf } from "./transport";

/** Makes no call until it is used. Throws a `UserError` when `write` is asked of an account that has none. */
export function openSession(account: Account, options: SessionOptions = {}): CloudSession {
  const { access = "read" } = options;
  const { cloud } = account.config;
  if (!account.config[access]) {
    throw new UserError("This account has no write credentials. An admin can add them in its settings.", "forbidden");
  }
  const closed = new AbortController();
  const signal = AbortSignal.any([closed.signal, options.signal ?? currentSignal() ?? []].flat());
  const transport = createTransport({ ...options, signal });
  const driver = cloudModule(cloud).connect(account, access, transport);
  let asked: Promise<Identity> | undefined;
  let shared: Sweep | undefined;

  const identity = () => (asked ??= driver.identity());
  const freshSweep = async () => new Sweep(driver, await identity(), signal);
  async function sweepSince(notBefore = Date.now()) {
    const who = await identity();
    if (!shared || shared.startedAt < notBefore) shared = new Sweep(driver, who, signal);
    return shared;
  }

  async function read(opening: Promise<Sweep>, kind: Kind, targets: Target[]): Promise<Reading[]> {
    try {
      const sweep = await opening;
      const readings = new Map<Target, Reading>();
      await Promise.all(
        [...new Set(targets.map((target) => target.region))].map(async (region) => {
          const here = targets.filter((target) => target.region === region);
          (await sweep.read(kind, region, here)).forEach((reading, index) => readings.set(here[index]!, reading));
        }),
      );
      return targets.map((target) => readings.get(target)!);
    } catch (error) {
      signal.throwIfAborted();
      return targets.map(() => ({ status: "failed", ...failureOf(error) }));
    }
  }

  return {
    cloud,
    account,
    access,
    identity: leavable(identity),
    providerCredentials: leavable(() => identity().then(() => driver.providerCredentials())),
    get calls() {
      return transport.calls;
    },
    read: leavable((kind, targets, { notBefore } = {}) => read(sweepSince(notBefore), kind, targets)),
    readFresh: leavable(async (kind, target) => (await read(freshSweep(), kind, [target]))[0]!),
    findByName: leavable(async (kind, region, name, { notBefore } = {}) => {
      const { found, error } = await (await sweepSince(notBefore)).listAll(kind, region);
      if (error) throw new UserError(failureOf(error).reason, "unavailable", { cause: error });
      return [...found].filter(([id, live]) => (nameOf(kind, live) ?? id) === name).map(([id]) => id);
    }),
    inventory: leavable(async ({ regions = driver.regions, notBefore, ...options }) => {
      const inventory = await takeInventory(await sweepSince(notBefore), await identity(), regions, options);
      signal.throwIfAborted();
      return inventory;
    }),
    survey: leavable(async (region, { notBefore } = {}) => {
      const survey = await driver.survey!((await sweepSince(notBefore)).context(region, true)).catch(failureOf);
      signal.throwIfAborted();
      return survey;
    }),
    readIndex: leavable(async ({ notBefore } = {}) => {
      const listing = await driver.readIndex!((await sweepSince(notBefore)).context("", true)).catch(
        (error: unknown) => ({
          resources: [],
          failure: failureOf(error),
        }),
      );
      signal.throwIfAborted();
      return listing;
    }),
    recognize: leavable((usages) => identity().then(() => driver.recognize!(usages))),
    inspect: leavable((type, attributes) => identity().then(() => driver.inspect?.(type, attributes))),
    async run(call, region, secrets = {}) {
      if (access !== "write") throw new Error("A read session cannot run a plan.");
      await identity();
      await runCall(driver, transport, call, region, secrets);
    },
    findActor: leavable(async (query) => {
      try {
        return await driver.findActor?.(query, (await sweepSince(0)).context(query.target.region, false));
      } catch {
        return undefined;
      }
    }),
    close: () => closed.abort(),
  };
}

/** A caller whose own signal aborts stops waiting. The calls go on for the session's other users, until it is closed. */
function leavable<Args extends unknown[], T>(method: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  return (...args) => unlessAborted(withSignal(undefined, () => method(...args)));
}

/** Resolves to who the credentials are, or rejects with a `UserError` that names what is wrong. */
export async function testConnection(account: Account, access: Access = "read"): Promise<Identity> {
  const session = openSession(account, { access, backoffMs: 50 });
  try {
    return await session.identity();
  } finally {
    session.close();
  }
}
