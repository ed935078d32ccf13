import type { Json } from "../base/json";
import type { Attributes } from "../drift/attributes";
import type { CloudActor } from "../report/types";
import type { Access, Account, Cloud, Identity } from "./account";
import type { IndexListing } from "./cloud-index";
import type { Crn } from "./crn";
import type { Inspection, ProviderUsage, Recognition } from "./driver";
import type { Failure, Kind, Reading, Target } from "./kind";
import type { Survey } from "./listing";
import type { ProviderCredentials } from "./provider-rules";
import type { CloudCall } from "./revert";

/** Resolves when one more call may be made. `key` names the account, region and service; `perSecond` is its limit. */
export type RateLimiter = (key: string, perSecond: number, signal?: AbortSignal) => Promise<void>;

export interface SessionOptions {
  /** `read` unless named. Only a `write` session can `run`. */
  access?: Access;
  /** Aborting rejects whatever is under way with the signal's reason. */
  signal?: AbortSignal;
  /** For limits that hold across processes. By default they hold within this one. */
  limiter?: RateLimiter;
  /** The first wait after a throttled call; each of the next five doubles it. */
  backoffMs?: number;
}

export interface ReadOptions {
  /**
   * `Date.now()` from after the state was read. A shared listing that began earlier is not used. So to share one,
   * read all the states first, then sweep them together. Defaults to now.
   */
  notBefore?: number;
}

export interface InventoryItem {
  crn: Crn;
  type: string;
  region: string;
  id: string;
  name?: string;
  /** What makes it public. */
  exposure?: string;
  /** Why that could not be told. */
  exposureUnread?: string;
}

export interface Inventory {
  /** What the user made, less what `managed` holds. */
  items: InventoryItem[];
  /** What was found and `managed` holds. */
  managed: Pick<InventoryItem, "type" | "region" | "id">[];
  /** Where it looked, and for what. */
  regions: string[];
  types: string[];
  /** Types that could not be listed whole. */
  gaps: ({ type: string; region: string } & Failure)[];
}

export interface InventoryOptions extends ReadOptions {
  /** Defaults to the account's regions. */
  regions?: string[];
  /** The CRNs of what every registered state manages, and of the backends' own buckets and tables. */
  managed: ReadonlySet<string>;
  /** Every type when absent. */
  wants?(type: string): boolean;
}

export interface ActorQuery {
  kind: Kind;
  target: Target;
  /** As the report names it; absent for a missing resource. */
  field?: string;
  /** The last clean scan, when there is one, and the first drifted one. */
  from?: Date;
  to: Date;
}

/** Access to one account. Share it among that account's stacks, and close it after. */
export interface CloudSession {
  readonly cloud: Cloud;
  /** What it was opened with, secrets included. */
  readonly account: Account;
  readonly access: Access;
  /** The credentials that it signs with, renewed when they near their end. Works after `close` too. */
  providerCredentials(): Promise<ProviderCredentials>;
  /** Asked once. Rejects with a `UserError` that names what is wrong. */
  identity(): Promise<Identity>;
  /** One reading for each target, in order. Rejects only when aborted. Call it for all kinds at once. */
  read(kind: Kind, targets: Target[], options?: ReadOptions): Promise<Reading[]>;
  /** Always by id and never from a shared listing: for checking again and verifying. */
  readFresh(kind: Kind, target: Target): Promise<Reading>;
  /** The ids of those that a person would call `name`. Rejects with a `UserError` unless the listing was whole. */
  findByName(kind: Kind, region: string, name: string, options?: ReadOptions): Promise<string[]>;
  inventory(options: InventoryOptions): Promise<Inventory>;
  /** For a cloud that has `listing` rules. A failure is given, not thrown. */
  survey(region: string, options?: ReadOptions): Promise<Survey | Failure>;
  /** For a cloud that has an `index`. A failure is given, not thrown. */
  readIndex(options?: ReadOptions): Promise<IndexListing>;
  /** For a cloud that `isRecognized`. Both reject with a `UserError` when it cannot be asked. */
  recognize(usages: ProviderUsage[]): Promise<Recognition>;
  inspect(type: string, attributes: Attributes): Promise<Inspection | undefined>;
  /** Runs one step of a revert plan to completion. Safe to repeat. Rejects with a `UserError`. */
  run(call: CloudCall, region: string, secrets?: Record<string, Json>): Promise<void>;
  /** The latest matching audit log event. Resolves to `undefined` without evidence, or on any failure. */
  findActor(query: ActorQuery): Promise<CloudActor | undefined>;
  /** API calls made so far. */
  readonly calls: number;
  close(): void;
}
