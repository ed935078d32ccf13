import type { Json } from "@/lib/base/json";
import { describeEntry } from "@/lib/report/entries";
import { shortValue } from "@/lib/report/observations";
import type { FieldChange, ResourceResult } from "@/lib/report/types";

/** What happened, in one plain sentence. */
export function sentenceFor(resource: ResourceResult, change?: FieldChange): string {
  if (!change) return resource.violation?.message ?? wholeResource(resource);
  const plain =
    !change.sensitive &&
    !change.added &&
    !change.removed &&
    [change.declared, change.live].every((value) => typeof value !== "object");
  const say = (value: Json): string => shortValue(value, 60);
  const { field } = change;
  const how = plain ? ` from ${say(change.declared)} to ${say(change.live)}` : "";
  const [only, ...more] = [...(change.added ?? []), ...(change.removed ?? [])];
  const changed =
    only !== undefined && more.length === 0 && !change.sensitive
      ? `“${shortValue(describeEntry(only))}” was ${change.added?.length ? "added to" : "removed from"} ${field} outside Terraform`
      : `${field} was changed${how} outside Terraform`;
  switch (change.cause) {
    case "cloud":
      return `${changed}.`;
    case "masked":
      return `${changed}, and a refresh has since copied the change into the state.`;
    case "unapplied":
      if (change.unset && change.added)
        return `A commit stopped declaring this in ${field}, and the cloud still has it.`;
      return `A commit changed ${field}${plain ? ` to ${say(change.declared)}` : ""} in the code, and has not been applied yet.`;
    case "conflict":
      return `The code and the cloud have each changed ${field} since the state was written.`;
    case "undetermined":
      return `The code and the cloud disagree on ${field}, and the git history does not show which one moved.`;
  }
}

function wholeResource({ status, reason, compared, adoptedBy }: ResourceResult): string {
  switch (status) {
    case "missing":
      return reason ?? "This resource should exist, and the cloud has confirmed that it does not.";
    case "orphaned":
      return "This resource is in the state but no longer in the code, so the next apply will destroy it.";
    case "unmanaged":
      if (adoptedBy) return `This resource is adopted by ${adoptedBy}, waiting for an apply.`;
      return "This resource exists in the cloud, and no registered state manages it.";
    case "unchecked":
      return `This resource was not checked. ${reason ?? ""}`;
    case "adopted":
      return "This resource is about to be imported, and is not expected to match until then.";
    case "drift":
    case "in-sync":
      return compared?.length
        ? "Every compared field matches."
        : "This resource exists. No fields of its type are compared.";
  }
}
