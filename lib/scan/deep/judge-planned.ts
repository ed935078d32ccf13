import { cloudOf, crnOf, formatCrn, idOf, kindOf, type Place } from "../../clouds";
import type { Presence } from "../../code/hcl/types";
import type { Attributes } from "../../drift/attributes";
import { compareResource, type Outcome } from "../../drift/compare";
import { appliedValues, comparePlanned } from "../../drift/compare-plan";
import type { Difference } from "../../drift/difference";
import { attributesOf, findField } from "../../drift/field-values";
import type { ClaimIndex } from "../../stack/ownership";
import { markedPaths, type PlannedChange } from "../../terraform/plan-json";
import type { StateInstance } from "../../terraform/state";
import { describe, type Judged, NO_CODE, REASONS, statusOf } from "../judge";

export interface PlannedFacts {
  instance: StateInstance;
  presence?: Presence;
  place: Place;
  /** Absent when the plan left it out. */
  planned?: PlannedChange;
  /** The refresh did not find it. */
  isGone: boolean;
}

/** Gives one instance of the state its status. The plan, not our evaluation, says what the code holds. */
export function judgePlanned({ instance, presence, place, planned, isGone }: PlannedFacts, claims: ClaimIndex): Judged {
  const judged = describe(instance, presence?.status === "absent" ? undefined : presence, place);
  const conclude = (verdict: Partial<Judged["result"]>): Judged => {
    Object.assign(judged.result, { crn: crnFor(instance, place) }, verdict);
    return judged;
  };
  const actions = planned?.change.actions.join(" ");
  if (presence?.status === "removed") return conclude({});
  if (actions === "forget") return conclude({ reason: "A removed block forgets it at the next apply." });
  if (actions === "delete" || (isGone && actions !== "create"))
    return conclude({ status: "orphaned", reason: REASONS.orphaned });
  if (isGone) return conclude({ status: "missing", reason: REASONS.gone });
  if (!planned) return conclude({ reason: "The plan left it out, as -target does." });

  const { change } = planned;
  const live = change.before ?? {};
  const sensitivePaths = [
    instance.sensitivePaths,
    ...[change.before_sensitive, change.after_sensitive].map((mask) => markedPaths(mask)),
  ].flat();
  const unknownPaths = markedPaths(change.after_unknown);
  const subject = {
    state: instance.attributes,
    live,
    planned: change.after ?? {},
    unknownPaths,
    sensitivePaths,
    replacePaths: change.actions.length > 1 ? (change.replace_paths ?? []) : undefined,
    declared: judged.declared,
  };
  const generic = comparePlanned(subject);

  // Where the sweep knows the type, its rules name the findings, so that they are the same either way.
  const kind = kindOf(instance.type);
  const swept =
    kind &&
    compareResource({
      kind,
      state: instance.attributes,
      sensitivePaths,
      live,
      unread: {},
      declared: judged.declared ?? NO_CODE,
      claims: claims.on(kind.type, idOf(kind, instance.attributes) ?? "", place.account ?? "", place.region ?? ""),
    });
  const rootsOf = ({ field }: Difference): string[] => attributesOf(findField(kind!, field)!.field);
  const changing = new Set(generic.map(({ root }) => root));
  const kept = (swept?.differences ?? []).filter(
    (difference) =>
      (difference.unset && difference.cause === "cloud") || rootsOf(difference).some((root) => changing.has(root)),
  );
  const covered = new Set(kept.filter(({ field }) => !field.startsWith("tags.")).flatMap(rootsOf));
  const rest = generic.filter(
    ({ root, difference }) => !covered.has(root) && !kept.some(({ field }) => field === difference.field),
  );
  for (const { difference } of rest)
    if (kind && findField(kind, difference.field)?.field.sensitive) difference.sensitive = true;

  const differences = [...kept, ...rest.map(({ difference }) => difference)];
  const outcome: Judged["outcome"] = {
    mayBeClaimed: swept?.mayBeClaimed ?? false,
    applied: [...(swept?.applied ?? []), ...appliedValues(subject, instance.type)],
    disputes: [...disputesOf(swept, kept), ...rest.flatMap(({ dispute }) => dispute ?? [])],
  };
  Object.assign(judged, { differences, ignored: swept?.ignored ?? [], outcome });
  if (differences.length === 0 && actions !== "no-op") {
    const what = change.actions.length > 1 ? "replaces it" : "updates it";
    judged.result.notes = [...(judged.result.notes ?? []), `The next apply ${what}, but no known value differs.`];
  }
  return conclude({ ...statusOf(differences.length > 0), compared: comparedNames(live) });
}

function disputesOf(swept: Outcome | undefined, kept: Difference[]): Outcome["disputes"] {
  return swept?.disputes.filter(({ difference }) => kept.includes(difference)) ?? [];
}

function comparedNames(live: Attributes): string[] {
  return Object.keys(live).filter((name) => !["id", "tags_all", "timeouts"].includes(name));
}

function crnFor({ type, attributes }: StateInstance, { account, region = "" }: Place): string | undefined {
  const [kind, cloud] = [kindOf(type), cloudOf(type)];
  const id = kind ? idOf(kind, attributes) : attributes.id;
  if (!cloud || !account || !id || typeof id !== "string") return undefined;
  return kind ? crnOf(kind, account, region, id) : formatCrn({ cloud, account, region, type, id });
}
