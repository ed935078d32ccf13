/** Decides what it means that a scan no longer reports something. Only evidence of a fix resolves it. */
import type { Observation } from "../../report/observations";
import { wasSearched } from "../../report/searches";
import type { FieldChange, Report, ResourceResult } from "../../report/types";
import type { Recheck } from "../../scan/recheck";
import { isWithin, overlaps, wasCompared } from "./sightings";

/** `agreed`: the code and the cloud match, and nothing shows which of them moved. */
export const RESOLUTIONS = ["reverted", "declared", "agreed", "gone"] as const;
export type Resolution = (typeof RESOLUTIONS)[number];

/** `absorbed` is known to be in the cloud still. `unproven` may be. `waiting` is declared and not applied. */
export interface Verdict {
  outcome: Resolution | "ignored" | "absorbed" | "unproven" | "waiting";
  text: string;
}

type Heading = Pick<
  Report,
  "mode" | "commit" | "state" | "knowledge" | "diagnostics" | "listsUnmanaged" | "searches" | "summary"
>;

export interface Circumstances {
  /** Undefined when the report does not list the resource. */
  resource?: ResourceResult;
  report: Heading;
  /** Of the last scan that reported it. */
  sighting?: Heading;
  recheck?: Recheck;
  /** It is not listed, and the code may declare it all the same. */
  mayBeDeclared?: boolean;
  /** Surgeries that succeeded on it since it appeared, latest first. */
  surgeries?: { kind: string; title: string }[];
}

const SURGERIES_FOR: Record<Resolution, string[]> = {
  reverted: ["revert"],
  declared: ["accept"],
  agreed: [],
  gone: ["excise", "adopt", "accept", "revert"],
};

const NO_LONGER_UNMANAGED = "It was deleted, or a state manages it.";
const BACK: Verdict = { outcome: "reverted", text: "The cloud is back to what was declared." };
const DECLARED: Verdict = { outcome: "declared", text: "The code declares the live value." };
const AGREED: Verdict = { outcome: "agreed", text: "The code and the cloud agree." };

export function isResolution(outcome: Verdict["outcome"] | undefined): outcome is Resolution {
  return RESOLUTIONS.some((resolution) => resolution === outcome);
}

/** Undefined when the scan did not look. */
export function verdictOn(earlier: Observation, circumstances: Circumstances): Verdict | undefined {
  const { resource, report, surgeries = [] } = circumstances;
  const verdict = !resource
    ? onAbsence(earlier.resource, circumstances)
    : earlier.change
      ? onField(earlier.change, resource, circumstances)
      : onResource(earlier.resource, resource);
  if (!verdict || !isResolution(verdict.outcome)) return verdict;
  const { outcome, text } = verdict;
  const surgery = surgeries.find(({ kind }) => SURGERIES_FOR[outcome].includes(kind));
  const sources = [
    surgery && `Repaired by the surgery “${surgery.title}”.`,
    report.commit && `Checked at commit ${report.commit.slice(0, 7)}.`,
  ];
  return { outcome, text: [text, ...sources].filter(Boolean).join(" ") };
}

function onAbsence(earlier: ResourceResult, { report, mayBeDeclared }: Circumstances): Verdict | undefined {
  const { status, violation, arn } = earlier;
  if (status === "unmanaged" && report.searches) {
    const text = arn ? "It was deleted, has lost its tags, or a state manages it." : NO_LONGER_UNMANAGED;
    return wasSearched(report.searches, earlier) ? { outcome: "gone", text } : undefined;
  }
  // The code that could not be read, or the listing that was cut short, may hold it.
  if (report.diagnostics.some(({ incomplete }) => incomplete)) return undefined;
  // A stack's scan looks for these only when asked to. The first release's reports say so only by listing some.
  if (status === "unmanaged" && report.state && !report.listsUnmanaged && report.summary.unmanaged === 0)
    return undefined;
  // A plan lists whatever the code declares.
  if (mayBeDeclared && report.mode !== "deep")
    return { outcome: "unproven", text: "It has left the state, and the code may still declare it." };
  if (violation) return { outcome: "gone", text: "The pipeline no longer breaks this rule." };
  if (status === "unmanaged") return { outcome: "gone", text: NO_LONGER_UNMANAGED };
  return { outcome: "gone", text: "The resource is gone from both the code and the state." };
}

function onResource(earlier: ResourceResult, now: ResourceResult): Verdict | undefined {
  if (!wasCompared(now, "")) return undefined;
  if (earlier.status === "missing") return { outcome: "reverted", text: "The cloud has the resource." };
  return isWithin("", now.assumed) ? undefined : { outcome: "declared", text: "The code declares the resource." };
}

function onField(change: FieldChange, now: ResourceResult, circumstances: Circumstances): Verdict | undefined {
  const { report, sighting, recheck, surgeries = [] } = circumstances;
  const { field, cause } = change;
  if (now.status === "missing")
    return { outcome: "unproven", text: "The resource is missing, and the code still declares it." };
  if (now.changes.some((other) => overlaps(other.field, field))) return undefined;
  const isIgnored = recheck?.isIgnored || now.ignored?.some((other) => overlaps(other.field, field));
  if (isIgnored && recheck?.cloud !== "back")
    return { outcome: "ignored", text: "The code lists it in ignore_changes." };
  // A field that another resource holds whole is compared there.
  if (recheck?.cloud === "claimed" && (recheck.isWhollyClaimed || wasCompared(now, field))) {
    const names = recheck.awaitingApply?.join(", ");
    return names
      ? { outcome: "waiting", text: `The code declares it as ${names}, waiting for an apply.` }
      : { outcome: "declared", text: "A resource of its own declares it." };
  }
  if (!wasCompared(now, field)) {
    if (!recheck?.isLeftToCloud) return undefined;
    const text = "The code leaves it to the cloud, so scans do not compare it. Declare it, or ignore the finding.";
    return recheck.cloud === "back" ? BACK : { outcome: "unproven", text };
  }

  if (recheck?.cloud === "back") return BACK;
  const wasDoneBy = (outcome: Resolution): boolean =>
    surgeries.some(({ kind }) => SURGERIES_FOR[outcome].includes(kind));
  if (isHeldToState(change, now, circumstances)) {
    if (recheck?.cloud === "unchanged") return { outcome: "absorbed", text: `The state absorbed it. ${HELD_TO_STATE}` };
    // A state that has not been written since cannot have absorbed anything.
    const isBack = (cause === "cloud" && isSameState(report, sighting)) || wasDoneBy("reverted");
    return isBack && !recheck?.cloud
      ? BACK
      : { outcome: "unproven", text: `The state may have absorbed it. ${HELD_TO_STATE}` };
  }
  if (recheck?.cloud) return recheck.cloud === "unchanged" ? DECLARED : AGREED;
  const isSameCode = report.commit !== undefined && report.commit === sighting?.commit;
  if (wasDoneBy("reverted") || (isSameCode && !change.declaredUnknown && !change.stray)) return BACK;
  return wasDoneBy("declared") ? DECLARED : AGREED;
}

const HELD_TO_STATE =
  "Nothing shows that the code declares the live value. Declare it, give the stack the variables that it lacks, or ignore the finding.";

/** Whether "in sync" means no more than that the cloud matches the state. */
function isHeldToState(change: FieldChange, now: ResourceResult, { report, recheck }: Circumstances): boolean {
  const hasNoCode =
    change.declaredUnknown !== undefined && !report.knowledge && ["sweep", "full"].includes(report.mode);
  // A stray part is reported whatever the state holds. Any other unset field may have no default to be held to.
  const isLeftToCloud = Boolean(change.unset && !change.stray && recheck?.isUnset);
  return hasNoCode || isLeftToCloud || isWithin(change.field, now.assumed);
}

function isSameState({ state }: Heading, sighting: Heading | undefined): boolean {
  return state !== undefined && state.lineage === sighting?.state?.lineage && state.serial === sighting.state.serial;
}
