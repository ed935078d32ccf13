import type { Json } from "../base/json";
import { describeEntry } from "./entries";
import type { FieldChange, ResourceResult, SourceLocation } from "./types";

/** One thing wrong: a drifted field, or a resource that is missing, orphaned or unmanaged. */
export interface Observation {
  /** With only this observation's change. */
  resource: ResourceResult;
  change?: FieldChange;
}

const WHOLE_RESOURCE = {
  missing: "Missing from the cloud",
  orphaned: "In the state, but no longer in the code",
  unmanaged: "In no state",
};

const ADOPTED_BY = "Adopted by";

/** Whether a finding is about a resource that no state manages and no stack is about to import. */
export function isAdoptable({ status, summary }: { status: string; summary: string }): boolean {
  return status === "unmanaged" && !summary.startsWith(ADOPTED_BY);
}

export function observationsOf(resource: ResourceResult): Observation[] {
  const { ignored: _ignored, compared: _compared, notCompared: _notCompared, fellBack: _fellBack, ...rest } = resource;
  if (resource.violation) return [{ resource: rest }];
  if (resource.status === "drift")
    return resource.changes.map((change) => ({ resource: { ...rest, changes: [change] }, change }));
  return resource.status in WHOLE_RESOURCE ? [{ resource: { ...rest, changes: [] } }] : [];
}

/** The line to look at first. Every screen, export and message names this one. */
export function primaryLocation({ resource, change }: Observation): SourceLocation | undefined {
  return change?.origin ?? change?.source ?? resource.source;
}

export function shortValue(value: Json, length = 80): string {
  const text = value === null ? "(none)" : typeof value === "string" && value ? value : JSON.stringify(value);
  const line = text.replace(/\s+/g, " ");
  return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}

export function summarize({ resource, change }: Observation): string {
  if (resource.violation) return resource.violation.message;
  if (resource.adoptedBy) {
    const waiting = `${ADOPTED_BY} ${resource.adoptedBy}, waiting for an apply`;
    return resource.exposure ? `${waiting}, and public. ${resource.exposure}` : waiting;
  }
  if (resource.exposure) return `${WHOLE_RESOURCE.unmanaged}, and public. ${resource.exposure}`;
  if (!change) return WHOLE_RESOURCE[resource.status as keyof typeof WHOLE_RESOURCE];
  if (change.sensitive) return "A sensitive value changed";
  if (change.cause === "unapplied")
    return `not applied yet: ${shortValue(change.live)} → ${shortValue(change.declared)}`;
  const { added = [], removed = [] } = change;
  if (added.length + removed.length === 0) return `${shortValue(change.declared)} → ${shortValue(change.live)}`;
  const part = (verb: string, items: Json[]): string[] =>
    items.length === 0
      ? []
      : [
          items.length === 1
            ? `${verb} ${shortValue(describeEntry(items[0]!), 120)}`
            : `${verb} ${items.length} entries`,
        ];
  return [...part("added", added), ...part("removed", removed)].join(", ");
}
