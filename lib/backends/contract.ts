import type { Backend, BackendOf } from "./config";
import type { BackendType, LocationOf, StateLocation } from "./location";
import type { LockInfo } from "./lock-info";

export interface StoredState {
  /** As stored: still encrypted, if OpenTofu encrypts it. */
  bytes: Buffer;
  /** Opaque. Differs after any write. */
  version: string;
}

export interface StateStatus {
  /** Absent when there is no state. */
  version?: string;
  /** The http backend cannot be asked without taking its lock, so it always says false. */
  locked: boolean;
}

export interface StateStore {
  /** Takes no lock. Undefined when the store proves that there is no state. */
  read(): Promise<StoredState | undefined>;
  /** Never writes. */
  status(): Promise<StateStatus>;
  /**
   * One attempt at Terraform's own lock, or at nothing where none is configured. Throws `StateLocked` when another
   * holds it. A lock that already bears `info.ID` is taken over, so that recovery can resume after a crash.
   */
  lock(info: LockInfo): Promise<LockedState>;
  /** Frees the lock only if it bears this id. For locks whose holder has died. */
  unlockAbandoned(info: LockInfo): Promise<void>;
}

/** Called before each part of a write that a crash could interrupt. */
export type WriteObserver = (part: "drop-digest" | "put" | "put-digest") => Promise<void>;

export interface LockedState {
  read(): Promise<StoredState | undefined>;
  /**
   * Replaces the state if it is still `previous`; never creates one. Throws `WriteConflict` when nothing was written.
   * After any other error the write may have landed: read it back.
   */
  write(bytes: Buffer, previous: StoredState, observe?: WriteObserver): Promise<void>;
  /** Completes a write that is known to have landed, but was interrupted. */
  settle?(bytes: Buffer): Promise<void>;
  release(): Promise<void>;
}

export interface ConnectionResult {
  /** One sentence on what was reached. */
  message: string;
  warnings: string[];
}

/** One per store. Every failure is a `UserError` that names what is wrong. */
export interface BackendDriver<T extends BackendType> {
  /** A search that takes many requests calls `onProgress` as they succeed. */
  discover(backend: BackendOf<T>, onProgress?: () => void): Promise<LocationOf<T>[]>;
  open(backend: BackendOf<T>, location: LocationOf<T>): StateStore;
}

/** All that is needed to reach one state. Holds secrets: never store or log it. */
export interface StateSource {
  backend: Backend;
  location: StateLocation;
}
