/** Gives one instance of the state its status, from what the code and the cloud say of it. */
import { crnOf, type Place } from "../clouds";
import type { Presence } from "../code/hcl/types";
import { compareResource, type Outcome } from "../drift/compare";
import type { Read } from "../readers/sweep/read-cloud";
import type { Refusal } from "../stack/connections";
import type { ClaimIndex } from "../stack/ownership";
import type { StateInstance } from "../terraform/state";
import type { ComparedResource } from "./types";

export const NO_CODE = "The stack has no repository.";

export const REASONS = {
  gone: "It is in the state, but the cloud no longer has it.",
  orphaned: "It is in the state, but no longer in the code.",
  neverApplied: "It is in the code, but not in the state: never applied, or deleted and then forgotten by a refresh.",
  imported: "An import block brings it in at the next apply.",
};

export interface Facts {
  instance: StateInstance;
  /** Absent without code. */
  presence?: Presence;
  read: Read | Refusal;
  /** Where the state suggests that it is; for what was not read. */
  place: Place;
}

export interface Judged extends ComparedResource {
  outcome?: Pick<Outcome, "disputes" | "applied" | "mayBeClaimed">;
}

export function judge({ instance, presence, read, place }: Facts, claims: ClaimIndex): Judged {
  const judged = describe(instance, presence, "reason" in read ? place : { ...read.link, ...read.target });
  const { result, declared } = judged;
  const notes = [...(result.notes ?? [])];
  const conclude = (verdict: Partial<ComparedResource["result"]>): Judged => {
    Object.assign(result, verdict, { notes: notes.length > 0 ? notes : undefined });
    return judged;
  };
  if (!("reason" in read)) {
    const { kind, link, target, reading } = read;
    result.crn = crnOf(kind, link.account, target.region, target.id);
    judged.read = { session: link.session, kind, target, live: reading.status === "found" ? reading.live : undefined };
  }

  if (result.status === "orphaned" || presence?.status === "removed") {
    if (!("reason" in read) && read.reading.status === "absent") notes.push("The cloud no longer has it either.");
    return conclude({});
  }
  if ("reason" in read) return conclude({ status: "unchecked", ...read });
  const { kind, link, target, reading } = read;
  if (reading.status === "failed") return conclude({ status: "unchecked", reason: reading.reason, failed: true });
  if (reading.status === "absent") {
    return conclude({ status: "missing", reason: REASONS.gone });
  }

  const outcome = compareResource({
    kind,
    state: instance.attributes,
    sensitivePaths: instance.sensitivePaths,
    live: reading.live,
    unread: reading.unread,
    declared: declared ?? (presence?.status === "unknown" ? presence.reason : NO_CODE),
    claims: claims.on(kind.type, target.id, link.account, target.region),
  });
  Object.assign(judged, { outcome, differences: outcome.differences, ignored: outcome.ignored });
  if (outcome.stale.length > 0) {
    notes.push(`The cloud matches the code, but the state is stale: ${outcome.stale.join(", ")}.`);
  }
  for (const [reason, fields] of outcome.unknown) notes.push(`The state stands in for ${fields.join(", ")}: ${reason}`);
  if (!declared && presence?.status === "unknown") notes.push(`The state stands in for the code: ${presence.reason}`);
  const assumed = [...outcome.unknown].flatMap(([, fields]) => fields);
  if (declared && assumed.length > 0) result.assumed = assumed;
  const unread = Object.keys(reading.unread).length > 0 ? reading.unread : undefined;
  return conclude({ ...statusOf(outcome.differences.length > 0, unread), compared: outcome.compared, unread });
}

/** A resource that was read only in part is not known to be in sync. */
export function statusOf(hasDrift: boolean, unread?: Record<string, string>): Partial<ComparedResource["result"]> {
  if (hasDrift) return { status: "drift" };
  return unread ? { status: "unchecked", reason: Object.values(unread)[0], failed: true } : { status: "in-sync" };
}

/** What can be said of an instance before looking at the cloud. */
export function describe(instance: StateInstance, presence: Presence | undefined, place: Place): Judged {
  const { address, type, module, tainted } = instance;
  const declared = presence && "resource" in presence ? presence.resource : undefined;
  const result: ComparedResource["result"] = {
    address,
    type,
    module: module || undefined,
    account: place.account,
    region: place.region || undefined,
    status: "unchecked",
  };
  const notes = [
    ...(tainted ? ["It is tainted: the next apply replaces it."] : []),
    ...(presence?.status === "declared" && presence.resource.address !== address
      ? [`The next apply moves it to ${presence.resource.address}.`]
      : []),
  ];
  if (notes.length > 0) result.notes = notes;
  if (!declared && presence?.status === "unknown") result.assumed = ["*"];
  if (presence?.status === "absent") {
    Object.assign(result, { status: "orphaned", reason: REASONS.orphaned });
  } else if (presence?.status === "removed") {
    result.reason = `A removed block ${presence.destroy ? "destroys" : "forgets"} it at the next apply.`;
  }
  const block = presence?.status === "removed" ? presence.block : declared?.block;
  return { result, differences: [], ignored: [], instance, declared, block };
}
