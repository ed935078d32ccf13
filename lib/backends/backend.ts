import { isAbsolute, relative, sep } from "node:path";
import { UserError } from "../base/user-error";
import { parseState, type State } from "../terraform/state";
import { openEncryption } from "../terraform/state-encryption";
import { absentState } from "../terraform/state-error";
import { describeBackend, type Backend, type BackendConfig } from "./config";
import type { BackendDriver, ConnectionResult, StateSource, StateStore } from "./contract";
import { describeLocation, hasLocking, type BackendType, type StateLocation } from "./location";

// Loaded on demand: each brings an SDK.
const DRIVERS: { [T in BackendType]: () => Promise<{ driver: BackendDriver<T> }> } = {
  s3: () => import("./s3/driver"),
  local: () => import("./stores/local"),
  gcs: () => import("./stores/gcs"),
  azurerm: () => import("./stores/azurerm"),
  http: () => import("./stores/http"),
  pg: () => import("./stores/pg"),
  hcp: () => import("./hcp/driver"),
};

async function driverOf({ config }: Backend): Promise<BackendDriver<BackendType>> {
  return (await DRIVERS[config.type]()).driver as BackendDriver<BackendType>;
}

/** Every state and workspace in the backend, in a stable order. Never writes. */
export async function discoverStates(backend: Backend, onProgress?: () => void): Promise<StateLocation[]> {
  const locations = await (await driverOf(backend)).discover(backend, onProgress);
  return locations.sort((a, b) => (describeLocation(a) < describeLocation(b) ? -1 : 1));
}

/** Lists the states and looks at one, or throws a `UserError` that names what is wrong. Never writes. */
export async function testBackend(backend: Backend, onProgress?: () => void): Promise<ConnectionResult> {
  const locations = await discoverStates(backend, onProgress);
  const [first] = locations;
  const place = describeBackend(backend.config);
  if (!first) return { message: `Reached ${place}.`, warnings: ["It holds no states. Check the prefix or folder."] };
  await (await openStore({ backend, location: first })).status();
  const unlocked = "No lock is set here, so surgery needs a backend block that names one.";
  return {
    message: `Found ${locations.length} ${locations.length === 1 ? "state" : "states"} in ${place}.`,
    warnings: hasLocking(first) ? [] : [unlocked],
  };
}

export async function openStore({ backend, location }: StateSource): Promise<StateStore> {
  if (!holds(backend.config, location)) {
    throw new UserError(`${describeLocation(location)} is outside the backend ${describeBackend(backend.config)}.`);
  }
  return (await driverOf(backend)).open(backend, location);
}

/** Takes no lock. Throws a `StateError` when the state is absent or unusable. */
export async function readState(source: StateSource): Promise<{ state: State; version: string }> {
  const label = describeLocation(source.location);
  const stored = await (await openStore(source)).read();
  if (!stored) throw absentState(label);
  const { plain } = await openEncryption(stored.bytes, source.backend.secrets.passphrase, label);
  return { state: parseState(plain, label), version: stored.version };
}

/** Whether the state was written since it had this version, or is locked now. Never writes. */
export async function stateMoved(source: StateSource, version: string): Promise<boolean> {
  const status = await (await openStore(source)).status();
  return status.locked || status.version !== version;
}

/** A location can come from a repository, which must not be able to aim a backend's credentials elsewhere. */
export function holds(config: BackendConfig, location: StateLocation): boolean {
  if (config.type === "local" && location.type === "local") {
    const path = relative(config.folder, location.path);
    return path.split(sep)[0] !== ".." && !isAbsolute(path);
  }
  if ("bucket" in config && "bucket" in location && config.bucket !== location.bucket) return false;
  return config.type === location.type;
}
