/** What a scan and Terraform each say of a stack, in one form. */
import type { Report } from "../../../lib/report/types";

/** The changed fields of each resource that is not in sync, or else its status. */
export function problems({ report }: { report: Report }): Record<string, string[]> {
  return Object.fromEntries(
    report.resources
      .filter(({ status }) => status !== "in-sync")
      .map(({ address, status, reason, changes }) => [
        address,
        status === "drift"
          ? changes.map(({ field }) => field).sort()
          : [status === "unchecked" ? `unchecked: ${reason}` : status],
      ]),
  );
}

export function byArgument(found: Record<string, string[]>): Record<string, string[]> {
  const argumentsOf = (fields: string[]) => [...new Set(fields.map((field) => field.split(".")[0]))].sort();
  return Object.fromEntries(Object.entries(found).map(([address, fields]) => [address, argumentsOf(fields)]));
}

/** The arguments that a plan changes to a known value. Of a replacement, those that force it. What it creates is `missing`. */
export function plannedArguments(plan: any): Record<string, string[]> {
  // Terraform shows no change between null and an empty attribute.
  const spelled = (value: unknown) =>
    JSON.stringify(value ?? null, (_, item) =>
      /^(null|""|0|false|\[\]|\{\})$/.test(JSON.stringify(item)) ? undefined : item,
    );
  const entries = plan.resource_changes
    .filter(({ change }) => change.actions[0] !== "no-op")
    .map(({ address, change: { before, after, replace_paths: forcing } }) => [
      address,
      before
        ? (forcing?.map(([name]) => name) ?? Object.keys(after))
            .filter((name) => spelled(before[name]) !== spelled(after[name]))
            .map((name) => (name === "tags_all" ? "tags" : name))
        : ["missing"],
    ]);
  return byArgument(Object.fromEntries(entries));
}
