/** Gives one instance of the state its status, from what the code and the cloud say of it. */
import { cloudOf, crnOf, formatCrn, idOf, kindOf, type AccountRegion } from "../clouds";
import type { Presence } from "../code/hcl/types";
import { compareResource, type FieldComparison, type Subject } from "../drift/compare";
import type { ResourcePlan } from "../drift/compare-plan";
import { NO_CODE } from "../drift/declared";
import { TAGS_FIELD } from "../drift/field";
import { argumentsNotCompared } from "../drift/not-compared";
import { compareWithPlan } from "../drift/reconcile";
import type { InstanceRead } from "../readers/types";
import type { ClaimIndex } from "../stack/ownership";
import type { StateInstance } from "../terraform/state";
import type { ComparedResource } from "./types";

export const REASONS = {
  gone: "It is in the state, but the cloud no longer has it.",
  orphaned: "It is in the state, but no longer in the code.",
  neverApplied: "It is in the code, but not in the state: never applied, or deleted and then forgotten by a refresh.",
  imported: "An import block brings it in at the next apply.",
};

/** An instance of the state, with all that is known of it. */
export interface ReadInstance extends InstanceRead {
  instance: StateInstance;
  /** Absent without code. */
  presence?: Presence;
  /** Where the state suggests that it is. */
  place: AccountRegion;
}

export interface Judged extends ComparedResource {
  outcome?: Pick<FieldComparison, "disputes" | "applied" | "mayBeClaimed">;
  /** Why it is not known to be in sync, even with no difference. */
  failure?: string;
}

type Verdict = Partial<ComparedResource["result"]>;

export function judge(read: ReadInstance, claims: ClaimIndex): Judged {
  const { instance, reading, link, located, fate } = read;
  const place = { account: link?.account ?? read.place.account, region: located?.target.region ?? read.place.region };
  const presence = fate && read.presence?.status === "absent" ? undefined : read.presence;
  const judged = describe(instance, presence, place);
  const { result, declared } = judged;
  const notes = [...(result.notes ?? [])];
  const conclude = (verdict: Verdict): Judged => {
    Object.assign(result, verdict, { notes: notes.length > 0 ? notes : undefined });
    return judged;
  };
  if (located || fate || reading.status !== "unread") result.crn = crnOfInstance(instance, place);
  if (link && located) {
    judged.read = { session: link.session, ...located, live: reading.status === "found" ? reading.live : undefined };
  }

  if (presence?.status !== "removed") {
    if (fate === "destroyed") Object.assign(result, { status: "orphaned", reason: REASONS.orphaned });
    if (fate === "forgotten") return conclude({ reason: "A removed block forgets it at the next apply." });
  }
  if (result.status === "orphaned" || presence?.status === "removed") {
    if (reading.status === "absent") notes.push("The cloud no longer has it either.");
    return conclude({});
  }
  // Only Terraform's own plan, which gives a fate, can have loaded a module that we could not.
  if (presence?.status === "unknown" && presence.unloaded && !fate)
    return conclude({ status: "unchecked", reason: presence.reason, failed: true, assumed: undefined });
  if (reading.status === "unread")
    return conclude({ status: "unchecked", reason: reading.reason, failed: reading.failed });
  if (reading.status === "absent") return conclude({ status: "missing", reason: REASONS.gone });

  const kind = kindOf(instance.type);
  const { live, unread, plan, failure } = reading;
  const subject: Subject = {
    kind: kind ?? { fields: "tags_all" in instance.attributes ? [TAGS_FIELD] : [] },
    state: instance.attributes,
    sensitivePaths: instance.sensitivePaths,
    live,
    unread,
    declared: declared ?? (presence?.status === "unknown" ? presence.reason : NO_CODE),
    claims: kind
      ? claims.on(kind.type, idOf(kind, instance.attributes) ?? "", place.account ?? "", place.region ?? "")
      : [],
  };
  const outcome = plan ? compareWithPlan(subject, plan, instance.type) : compareResource(subject);
  Object.assign(judged, { subject, outcome, failure, differences: outcome.differences, ignored: outcome.ignored });
  notes.push(...notesOn(outcome, plan));
  if (!declared && presence?.status === "unknown") notes.push(`The state stands in for the code: ${presence.reason}`);
  const assumed = [...outcome.unknown].flatMap(([, fields]) => fields);
  if (declared && assumed.length > 0) result.assumed = assumed;
  if (Object.keys(unread).length > 0) result.unread = unread;
  if (failure) result.failed = true;
  const left = declared ? argumentsNotCompared(declared, subject, outcome.compared, located?.target.id) : [];
  return conclude({ ...statusOf(judged), compared: outcome.compared, notCompared: left.length > 0 ? left : undefined });
}

function notesOn({ stale, unknown, differences }: FieldComparison, plan: ResourcePlan | undefined): string[] {
  return [
    ...(stale.length > 0 ? [`The cloud matches the code, but the state is stale: ${stale.join(", ")}.`] : []),
    ...[...unknown].map(([reason, fields]) => `The state stands in for ${fields.join(", ")}: ${reason}`),
    ...(plan?.action && differences.length === 0
      ? [`The next apply ${plan.action}s it, but no known value differs.`]
      : []),
  ];
}

/** A resource that was read only in part is not known to be in sync. */
export function statusOf({ differences, failure, result: { unread } }: Judged): Verdict {
  if (differences.length > 0) return { status: "drift", reason: failure };
  const reason = failure ?? Object.values(unread ?? {})[0];
  return reason ? { status: "unchecked", reason, failed: true } : { status: "in-sync" };
}

function crnOfInstance(
  { type, attributes }: StateInstance,
  { account, region = "" }: AccountRegion,
): string | undefined {
  const [kind, cloud] = [kindOf(type), cloudOf(type)];
  const id = kind ? idOf(kind, attributes) : attributes.id;
  if (!cloud || !account || !id || typeof id !== "string") return undefined;
  return kind ? crnOf(kind, account, region, id) : formatCrn({ cloud, account, region, type, id });
}

/** What can be said of an instance before looking at the cloud. */
function describe(instance: StateInstance, presence: Presence | undefined, place: AccountRegion): Judged {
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
