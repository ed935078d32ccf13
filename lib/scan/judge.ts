/** Gives one instance of the state its status, from what the code and the cloud say of it. */
import { isBlank } from "../base/json";
import { idOf, kindOf, kindOfParent, parentOfType, type AccountRegion } from "../clouds";
import { declaredIn } from "../code/hcl/presence";
import type { Presence } from "../code/hcl/types";
import { compareResource, type FieldComparison, type Subject } from "../drift/compare";
import { withParts } from "../drift/compare-parts";
import { fieldName, type ResourcePlan } from "../drift/compare-plan";
import { type Watch, withWatched } from "../drift/compare-watched";
import { NO_CODE } from "../drift/declared";
import { TAGS_FIELD } from "../drift/field";
import { argumentsNotCompared } from "../drift/not-compared";
import { compareWithPlan } from "../drift/reconcile";
import type { InstanceRead } from "../readers/types";
import type { ClaimIndex } from "../stack/ownership";
import type { StateInstance } from "../terraform/state";
import { crnOfInstance } from "./instance-crn";
import type { PartsRead } from "./read-parts";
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
  parts?: PartsRead;
  watch?: Watch;
  /** Its reading is `unread` although it was looked for. */
  isAbsenceUnproven?: boolean;
}

export interface Judged extends ComparedResource {
  outcome?: Pick<FieldComparison, "disputes" | "applied" | "remembered">;
  /** Why it is not known to be in sync, even with no difference. */
  failure?: string;
  /** Why nothing but its parts was read. */
  onlyParts?: string;
}

type Verdict = Partial<ComparedResource["result"]>;

export function judge(read: ReadInstance, claims: ClaimIndex): Judged {
  const { instance, reading, link, located, fate, parts } = read;
  const place = accountRegionFor(read);
  const presence = fate && read.presence?.status === "absent" ? undefined : read.presence;
  const judged = describe(instance, presence, place);
  const { result, declared } = judged;
  if (read.fellBack) result.fellBack = true;
  const notes = [...(result.notes ?? [])];
  const conclude = (verdict: Verdict): Judged => {
    Object.assign(result, verdict, { notes: notes.length > 0 ? notes : undefined });
    return judged;
  };
  const wasLookedFor = located || fate || parts?.target || read.isAbsenceUnproven || reading.status !== "unread";
  if (wasLookedFor) result.crn = crnOfInstance(instance, place);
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
  if (reading.status === "absent") return conclude({ status: "missing", reason: REASONS.gone });
  const notChecked = isBlank(parts?.notChecked) ? undefined : parts?.notChecked;
  if (reading.status === "unread" && isBlank(parts?.live) && isBlank(parts?.unread))
    return conclude({ status: "unchecked", reason: reading.reason, failed: reading.failed, notChecked });

  const subject = subjectOf(read, claims);
  const { plan, live = {}, failure } = reading.status === "found" ? reading : {};
  const fields = plan ? compareWithPlan(subject, plan, live, instance.type) : compareResource(subject);
  const outcome = withWatched(withParts(fields, subject), subject, read.watch);
  Object.assign(judged, {
    subject,
    plan,
    outcome,
    failure,
    differences: outcome.differences,
    ignored: outcome.ignored,
  });
  if (reading.status === "unread") judged.onlyParts = reading.reason;
  judged.read = readOf(read, subject);
  notes.push(...notesOn(outcome, plan));
  if (!declared && presence?.status === "unknown") notes.push(`The state stands in for the code: ${presence.reason}`);
  const assumed = declared ? [...outcome.unknown].flatMap(([, fields]) => fields) : (outcome.assumed ?? []);
  if (assumed.length > 0) result.assumed ??= assumed;
  if (!isBlank(subject.unread)) result.unread = subject.unread;
  if (failure) result.failed = true;
  const left = declared ? argumentsNotCompared(declared, subject, outcome.compared, judged.read?.target.id) : [];
  const notCompared = left.length > 0 ? left : undefined;
  return conclude({ ...statusOf(judged), compared: outcome.compared, notCompared, notChecked });
}

function accountRegionFor({ link, located, place, parts }: ReadInstance): AccountRegion {
  return { account: (link ?? parts?.link)?.account ?? place.account, region: located?.target.region ?? place.region };
}

/** What is compared of an instance: its reading, with the parts that were read beside it. */
export function subjectOf(read: ReadInstance, claims: ClaimIndex): Subject {
  const { instance, reading, presence, parts } = read;
  const { type, attributes, sensitivePaths } = instance;
  const [kind, parent] = [kindOf(type), parentOfType(type)];
  const found = reading.status === "found" ? reading : undefined;
  const { account = "", region = "" } = accountRegionFor(read);
  const known = kind ?? parent;
  const ids = known ? [idOf(known, attributes), kind?.alsoKnownAs?.(attributes)] : [];
  return {
    kind: kind ?? { fields: found && "tags_all" in attributes ? [TAGS_FIELD] : [] },
    parts: parent?.parts,
    state: attributes,
    sensitivePaths,
    live: { ...found?.live, ...parts?.live },
    unread: { ...found?.unread, ...parts?.unread },
    declared: declaredIn(presence) ?? (presence?.status === "unknown" ? presence.reason : NO_CODE),
    claims: ids.flatMap((id) => (id ? claims.on(known!.type, id, account, region) : [])),
  };
}

function readOf({ instance, link, located, parts }: ReadInstance, { live }: Subject): Judged["read"] {
  if (link && located) return { session: link.session, ...located, live };
  if (!parts?.link || !parts.target) return undefined;
  const kind = kindOf(instance.type) ?? kindOfParent(parentOfType(instance.type)!);
  return { session: parts.link.session, kind, target: parts.target, live };
}

function notesOn({ stale, unknown, assumed, differences }: FieldComparison, plan: ResourcePlan | undefined): string[] {
  return [
    ...(stale.length > 0 ? [`The cloud matches the code, but the state is stale: ${stale.join(", ")}.`] : []),
    ...[...unknown].map(([reason, fields]) => `The state stands in for ${fields.join(", ")}: ${reason}`),
    ...(assumed
      ? [`Without the code, a stray that a refresh has copied into the state is not seen: ${assumed.join(", ")}.`]
      : []),
    ...(plan?.controlled ?? []).map(
      ({ path, by }) =>
        `${by} wrote to ${fieldName(path)}, which is not drift. An apply may undo that, unless ignore_changes covers it.`,
    ),
    ...(plan?.action && differences.length === 0
      ? [`The next apply ${plan.action}s it, but no known value differs.`]
      : []),
    ...(plan?.action === "replace" && differences.length > 0 && !differences.some((it) => it.forcesReplacement)
      ? ["The next apply replaces it, though no difference that is listed forces that."]
      : []),
  ];
}

/** A resource that was read only in part is not known to be in sync. */
export function statusOf({ differences, failure, onlyParts, result: { unread } }: Judged): Verdict {
  if (differences.length > 0) return { status: "drift", reason: failure };
  const reason = failure ?? Object.values(unread ?? {})[0];
  if (reason) return { status: "unchecked", reason, failed: true };
  return onlyParts ? { status: "unchecked", reason: onlyParts } : { status: "in-sync" };
}

/** What can be said of an instance before looking at the cloud. */
function describe(instance: StateInstance, presence: Presence | undefined, place: AccountRegion): Judged {
  const { address, type, module, tainted } = instance;
  const declared = declaredIn(presence);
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
