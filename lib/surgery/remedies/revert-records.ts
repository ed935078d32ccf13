/** What a revert keeps in the vault, in clear text, for executing, recovering and undoing. Stored: only add to it. */
import type { Json, JsonObject } from "../../base/json";
import { UserError } from "../../base/user-error";
import type { WantedChange } from "../../clouds";
import type { Attributes } from "../../drift/attributes";
import type { ProviderUse } from "../../stack/types";
import type { InstanceAddress } from "../../terraform/address";
import type { Vault } from "../execute/journal";
import type { CloudOperation, PlannedChange } from "../plan/schema";
import type { ValueChange } from "../plan/value-changes";

/** One field's move by our own calls. */
export interface Move extends WantedChange {
  from: Json;
  sensitive?: boolean;
}

export interface ProviderMove extends ValueChange {
  sensitive?: boolean;
}

/** What a provider is asked for, and what it answered. */
export interface Update {
  config: JsonObject;
  /** The default tags that the resource is to stay without, so that its provider must not be given them. */
  withoutDefaultTags: string[];
  before: JsonObject;
  /** The chosen changes. */
  moves: ProviderMove[];
  /** What the provider changes in its own records along with them. */
  extras: ValueChange[];
}

/** One for each of an operation's resources. */
export interface CloudRecord {
  address: InstanceAddress;
  moves: Move[];
  secrets: Record<string, Json>;
  /** What was live, where an undo needs more than `moves` to put a part back. */
  earlier?: Attributes;
  /** Takes the place of `moves`. */
  update?: Update;
  /** How to reach it when neither the state nor the code can be read. */
  provider?: ProviderUse;
}

/** One way's share in the revert of one resource. Only `record` holds secrets. */
export interface Work {
  planned: CloudOperation["resources"][number];
  record: CloudRecord;
  type: string;
  changes: PlannedChange[];
  warnings: string[];
}

export function keepRecords(vault: Vault, planId: string, records: CloudRecord[]): Promise<void> {
  return vault.put(planId, "cloud", Buffer.from(JSON.stringify({ version: 1, records })));
}

export async function readRecords(vault: Vault, planId: string): Promise<CloudRecord[]> {
  const stored = await vault.get(planId, "cloud");
  if (!stored) throw new UserError(`The earlier values of surgery ${planId} are not kept here.`, "not-found");
  return (JSON.parse(stored.toString()) as { version: 1; records: CloudRecord[] }).records;
}

export function changedAgain(address: string, field: string): UserError {
  return new UserError(`${field} of ${address} has changed again since, so undoing would lose that.`, "conflict");
}
