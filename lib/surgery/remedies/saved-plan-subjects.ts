import { isBlank } from "../../base/json";
import { UserError } from "../../base/user-error";
import { costsOf, moduleOf } from "../../clouds";
import { fieldName } from "../../drift/compare-plan";
import type { Difference } from "../../drift/difference";
import type { Comparison } from "../../scan/types";
import { looksSecret } from "../../secrets/mask";
import type { InstanceAddress } from "../../terraform/address";
import { markedPaths, type Plan, type PlannedChange } from "../../terraform/plan-json";
import type { State } from "../../terraform/state";
import { secretsOf } from "../../terraform/state-secrets";
import { crnFromState, plannedChange } from "../plan/planning";
import type { Subject } from "../plan/schema";

/** Everything that applying the plan would do to a managed resource. */
export function changesIn(plan: Plan): PlannedChange[] {
  return plan.resource_changes.filter(
    ({ mode, previous_address, change }) =>
      mode === "managed" && (change.actions.join() !== "no-op" || change.importing || previous_address),
  );
}

/** Refuses a plan that would deploy a commit rather than undo a change made outside Terraform. */
export function subjectsOf(plan: Plan, { resources, evaluation }: Comparison, state: State): Subject[] {
  const known = new Set<string>(state.instances.keys());
  const secrets = secretsOf(state);
  return changesIn(plan).map(({ address, type, change, deposed, previous_address }) => {
    const { result, differences = [] } = resources.find((resource) => resource.result.address === address) ?? {};
    const undeployed = differences.find(({ cause }) => cause === "unapplied" || cause === "undetermined");
    const isRemoval = !deposed && ["delete", "forget"].includes(change.actions.join());
    if (undeployed || isRemoval || previous_address || !known.has(address)) {
      const what = undeployed ? `${undeployed.field} of ${address}` : address;
      throw new UserError(
        `The plan would also deploy a change to ${what} that may come from the code. Apply the stack first.`,
        "conflict",
      );
    }
    const action = change.actions.length > 1 ? "replace" : (change.actions[0] as Subject["action"]);
    if (action === "create" && result?.status !== "missing") {
      throw new UserError(
        `${address} will not be created, since it may still exist. ${result?.reason ?? ""}`.trim(),
        "conflict",
      );
    }
    // Nothing shows that Terraform is in the right account, and it would overwrite an object of the same name there.
    if (result?.status === "unchecked" && moduleOf(type)?.isRecognized)
      throw new UserError(
        `${address} will not be changed, since it could not be checked. ${result.reason}`,
        "conflict",
      );
    const changes = (action === "create" ? createdValues(type, change, secrets) : differences).map(
      ({ field, live, declared, sensitive }) => plannedChange({ field, from: live, to: declared, sensitive }),
    );
    const crn = result?.crn ?? crnFromState(state.instances.get(address as InstanceAddress)!, state, evaluation);
    return { address, type, crn, action, changes };
  });
}

/** What the updates cost, as a revert through the provider would say it. */
export function costsIn(subjects: Subject[], { resources }: Comparison): string[] {
  return subjects.flatMap(({ address, type, action }) => {
    const { differences = [], subject, plan } = resources.find(({ result }) => result.address === address) ?? {};
    const moves = differences.map(({ field, live: from, declared: to, sensitive }) => ({ field, from, to, sensitive }));
    const costs = action === "update" ? costsOf(type, moves, subject?.live ?? {}) : [];
    const undone = (plan?.controlled ?? []).map(
      ({ path, by }) =>
        `It also undoes what ${by} wrote to ${fieldName(path)}. A revert without a saved plan keeps that.`,
    );
    return [...costs, ...undone].map((sentence) => (subjects.length > 1 ? `${address}: ${sentence}` : sentence));
  });
}

function createdValues(type: string, change: PlannedChange["change"], secrets: string[]): Difference[] {
  const marked = new Set(markedPaths(change.after_sensitive).map(([name]) => name));
  return Object.entries(change.after ?? {})
    .filter(([, value]) => !isBlank(value))
    .map(([field, declared]) => {
      const difference: Difference = { field, declared, state: null, live: null, cause: "cloud" };
      return { ...difference, sensitive: marked.has(field) || looksSecret(type, difference, secrets) };
    });
}
