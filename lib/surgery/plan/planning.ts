import { UserError } from "../../base/user-error";
import { formatCrn, isCrn, kindOf, moduleOf, parseCrn, accountRegionOf, type Access } from "../../clouds";
import type { Evaluation } from "../../code/hcl/types";
import type { Difference } from "../../drift/difference";
import { readerFor } from "../../readers/for-depth";
import { MASK } from "../../report/types";
import { compare } from "../../scan/compare";
import { crnOfInstance } from "../../scan/instance-crn";
import type { ComparedResource } from "../../scan/types";
import { providerKey, providerUses } from "../../stack/provider-uses";
import type { Stack, StackCode } from "../../stack/types";
import { parseAddress, instanceAddress, toInstanceAddress, type InstanceAddress } from "../../terraform/address";
import type { State, StateInstance } from "../../terraform/state";
import type { Vault } from "../execute/journal";
import type { Plan, PlannedChange } from "./schema";

/** What drafting needs. Checking again before execution is drafting again, with the same id. */
export interface Planning {
  id: string;
  stack: Stack;
  state: State;
  vault: Vault;
  access: Access;
  /** Reads through the stack's providers, where they can be had. Without it, the sweep reads alone. */
  depth?: Plan["depth"];
}

export function resolveTarget(state: State, target: string): InstanceAddress {
  if (!isCrn(target)) return toInstanceAddress(target);
  const parts = parseCrn(target);
  const found = [...state.instances.values()].filter((instance) => {
    if (instance.mode !== "managed") return false;
    // Another account or region may have a resource of the same name.
    const { account = parts.account, region = parts.region } = accountRegionOf(instance.type, instance.attributes);
    const wanted = kindOf(instance.type)?.global ? { ...parts, region: "" } : parts;
    return crnOfInstance(instance, { account, region: wanted.region && region }) === formatCrn(wanted);
  });
  if (found.length === 1) return found[0]!.address;
  throw new UserError(
    `${found.length} instances in the state match ${target}; exactly one must. Name it by its address.`,
  );
}

/** From the state and the code alone, for policy. Undefined when they do not say where the resource is. */
export function crnFromState(instance: StateInstance, state: State, evaluation?: Evaluation): string | undefined {
  const { type, attributes, provider } = instance;
  const own = accountRegionOf(type, attributes);
  const use = providerUses(state, evaluation).find(({ key }) => key === providerKey(provider));
  const account = own.account ?? use?.account;
  const region = own.region ?? (moduleOf(type)?.regionVariable ? use?.region : "");
  return region === undefined ? undefined : crnOfInstance(instance, { account, region });
}

export function notInState(state: State, address: InstanceAddress): UserError {
  const resource = instanceAddress({ ...parseAddress(address), key: undefined });
  const near = [...state.instances.keys()].filter((other) => other === resource || other.startsWith(`${resource}[`));
  const hint = near.length > 0 ? `Name one of: ${near.slice(0, 5).join(", ")}.` : 'See "terraform state list".';
  return new UserError(`The state has no instance ${address}, and exactly one must match. ${hint}`, "not-found");
}

/** The stack with the state that the surgery read, and this version of its code. */
export function stackAsPlanned({ stack, state }: Planning, code: StackCode | undefined): Stack {
  const stored = () => Promise.reject(new Error("Surgery reads the stored state itself."));
  // No remedy acts on `missing` without Terraform's own word, so it needs no proof here.
  const snapshot = { state, readAt: Date.now(), whyStale: async () => undefined, stored };
  return { ...stack, code: async () => code, snapshot: async () => snapshot };
}

/** A fresh scan of these instances alone, with its values in clear text. */
export async function compareTargets(
  planning: Planning,
  code: StackCode | undefined,
  addresses: InstanceAddress[],
): Promise<ComparedResource[]> {
  const { stack, state, access, depth = "quick" } = planning;
  const reader = await readerFor(stack, depth);
  const { resources } = await compare(stackAsPlanned(planning, code), reader, { addresses }, { access });
  return addresses.map((address) => {
    const found = resources.find(({ result, instance }) => result.address === address || instance?.address === address);
    if (!found) throw notInState(state, address);
    return found;
  });
}

const OTHER_REMEDIES: Record<string, string> = {
  missing: "it is missing from the cloud. Recreate it with a saved plan (--deep on the command line), or excise it",
  orphaned: "it is no longer in the code. Apply the stack to destroy it, or excise it",
  adopted: "its import has not been applied yet",
};

const HISTORY_REFUSALS: Record<string, string> = {
  unapplied: "the code has changed since the last apply. Apply that commit, or take it back",
  undetermined: "the history is too shallow to tell whether the code or the cloud moved. Fetch all of it",
};

function covers(name: string, { field }: Pick<Difference, "field">): boolean {
  return field === name || field.startsWith(`${name}.`);
}

export function isAskedFor(fields: string[] | undefined, difference: Difference): boolean {
  return !fields?.length || fields.some((name) => covers(name, difference));
}

/** The cloud moved, and not the code. */
export function isRepairable({ cause }: Difference): boolean {
  return !(cause in HISTORY_REFUSALS);
}

/**
 * The drifted fields that a remedy may touch, and why the others are left. A field that was asked for by name is
 * never left silently. `refusal` adds the remedy's own reasons.
 */
export function chooseDifferences(
  resource: ComparedResource,
  fields: string[] | undefined,
  refusal: (difference: Difference) => string | undefined,
): { chosen: Difference[]; skipped: string[] } {
  const { address, status, reason } = resource.result;
  if (status === "unchecked" && !kindOf(resource.result.type) && !resource.result.failed) {
    throw new UserError(
      `${address} could not be checked. ${reason} A saved plan (--deep on the command line) can revert it.`,
      "unavailable",
    );
  }
  if (status === "unchecked") throw new UserError(`${address} could not be checked: ${reason}`, "unavailable");
  if (status in OTHER_REMEDIES) throw new UserError(`${address} has no field to repair: ${OTHER_REMEDIES[status]}.`);
  const isAsked = (difference: Difference): boolean => isAskedFor(fields, difference);
  const chosen: Difference[] = [];
  const skipped = resource.ignored
    .filter(isAsked)
    .map(({ field }) => `${field} is left alone: ignore_changes covers it.`);
  for (const difference of resource.differences.filter(isAsked)) {
    const history = HISTORY_REFUSALS[difference.cause];
    const why = history ? `${difference.field} is left alone: ${history}.` : refusal(difference);
    if (why) skipped.push(why);
    else chosen.push(difference);
  }
  const unmet = fields?.find((name) => !chosen.some((difference) => covers(name, difference)));
  if (chosen.length > 0 && unmet === undefined) return { chosen, skipped };
  const drifted = resource.differences.map(({ field }) => field).join(", ") || "none";
  const why =
    skipped.reduce((all, one) => all + (/(^|\n)$/.test(all) ? "" : " ") + one, "") ||
    awaitedApply(resource, unmet) ||
    `${unmet ?? "It"} has not drifted (drifted fields: ${drifted}).`;
  throw new UserError(
    `${skipped.length > 0 ? "This remedy does not fit" : "Nothing to do for"} ${address}. ${why}`,
    "conflict",
  );
}

/** An accepted part is no longer drift, but its finding stays open until the apply. */
function awaitedApply({ subject }: ComparedResource, name: string | undefined): string | undefined {
  const claims = subject?.claims.filter((claim) => name === undefined || covers(name, claim)) ?? [];
  const owners = [...new Set(claims.flatMap(({ awaitingApply }) => awaitingApply ?? []))];
  return owners.length > 0 ? `The code already declares ${owners.join(", ")}, waiting for an apply.` : undefined;
}

export function plannedChange({ field, from, to, sensitive }: PlannedChange): PlannedChange {
  if (!sensitive) return { field, from, to };
  return { field, from: from === null ? null : MASK, to: to === null ? null : MASK, sensitive };
}

export function titleOf(verb: string, subjects: { address: string; changes: PlannedChange[] }[]): string {
  if (subjects.length > 1) return `${verb} ${subjects.length} resources`;
  const { address, changes } = subjects[0]!;
  if (changes.length === 0) return `${verb} ${address}`;
  return `${verb} ${changes.length === 1 ? changes[0]!.field : `${changes.length} fields`} of ${address}`;
}
