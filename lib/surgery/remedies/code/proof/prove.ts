/** Shows, before a patch is offered, that it settles the chosen drift and changes nothing else. */
import { isUserError, UserError } from "../../../../base/user-error";
import type { Json } from "../../../../base/json";
import { declaredIn } from "../../../../code/hcl/presence";
import type { Evaluation } from "../../../../code/hcl/types";
import type { Difference } from "../../../../drift/difference";
import { canonical, RULES } from "../../../../drift/rules";
import type { ComparedResource } from "../../../../scan/types";
import { evaluateBodies, evaluateCode } from "../../../../stack/evaluate";
import type { InstanceAddress } from "../../../../terraform/address";
import type { State } from "../../../../terraform/state";
import { compareTargets, type Planning } from "../../../plan/planning";
import type { CodeChange } from "../change";
import { instanceEffects, type InstanceEffect } from "../shared-effects";
import { checkImports, firstInvalid } from "./provider-checks";
import { failureAt, type Failure } from "./refusal";

/** Drift that the patch must end. */
export interface Settled {
  address: InstanceAddress;
  field: string;
  /** The field's `added` items that it must end, where the others may stay. */
  items?: Json[];
}

export interface Proof {
  /** The instances that no provider planned, so that only their evaluation was checked. */
  unplanned: string[];
  /** The addresses that the patch imports. */
  imports: string[];
  /** The instances of the state that a provider planned with the patch. */
  planned: string[];
  /** What an apply would change because of it. Empty unless that was allowed. */
  alsoChanges: (InstanceEffect & { planned: ComparedResource })[];
}

export interface Unproved extends Failure {
  /** The resource at fault, as it is planned with the patch. In clear text. */
  planned?: ComparedResource;
  /** Its chosen fields that still differ. */
  left?: string[];
}

export interface ProofOptions {
  /** It may change other instances, which `codeDraft` then lists for an explicit choice. */
  mayBeShared?: boolean;
}

/** Drift and unapplied commits that were there before are not held against the patch. Rejects if the cloud is unread. */
export async function prove(
  planning: Planning,
  change: CodeChange,
  settled: Settled[],
  { mayBeShared }: ProofOptions = {},
): Promise<Proof | Unproved> {
  const { state } = planning;
  const was = await change.load(change.before);
  const is = await change
    .load(change.after)
    .catch((error: unknown) => (isUserError(error) ? error : Promise.reject(error)));
  if (is instanceof Error) return { why: `the edited code cannot be read: ${is.message}` };
  const targets = [...new Set(settled.map(({ address }) => address))];
  const scan = (code: typeof was, over: State, addresses: InstanceAddress[]): Promise<ComparedResource[]> =>
    addresses.length > 0 ? compareTargets({ ...planning, state: over }, code, addresses) : Promise.resolve([]);
  const drifted = await scan(was, state, targets);
  const refreshed = withLiveValues(state, drifted, settled);
  const [before, after] = [await evaluateCode(was, state), await evaluateCode(is, refreshed)];
  const broken = await newDiagnostic(before, after);
  if (broken) return broken;

  const effects = instanceEffects(before, after, state.instances.keys());
  const lost = effects.find(({ address }) => !declaredIn(after.find(address)));
  if (lost) return failureAt(before, lost.address, `Terraform would destroy ${lost.address}`);
  const added = effects.filter(({ address }) => !declaredIn(before.find(address))).map(({ address }) => address);
  const created = added.find((address) => !after.imports.some(({ to }) => to === address));
  if (created) return failureAt(after, created, `Terraform would create ${created}`);
  const changed = effects.filter(({ address }) => !added.includes(address));
  const stored = storedAddresses(state, after, changed);
  const pending = changed.find(({ address }) => !stored.has(address));
  if (pending && !mayBeShared) return alsoChanges(after, pending);

  const others = [...new Set(stored.values())].filter((address) => !targets.includes(address));
  const earlier = [...drifted, ...(await scan(was, state, others))];
  const later = await scan(is, refreshed, [...targets, ...others]);
  const invalid = await firstInvalid({ planning, code: is, evaluation: after }, earlier, later);
  if (invalid) return invalid;
  const shared: Proof["alsoChanges"] = [];
  for (const [index, resource] of later.entries()) {
    const address = resource.instance!.address;
    const own = settled.filter((one) => one.address === address);
    const effect = changed.find((one) => stored.get(one.address) === address);
    const left = driftLeft(resource, own);
    if (left) return left;
    const more = sideEffects(earlier[index]!, resource, own, effect);
    if (more && !mayBeShared) return alsoChanges(after, { address, fields: more });
    if (more) shared.push({ address, fields: more, planned: resource });
  }

  const imported = await checkImports(
    { planning: { ...planning, state: refreshed }, code: is, evaluation: after },
    added,
  );
  if ("why" in imported) return imported;
  const addressesOf = (isPlanned: boolean): string[] =>
    later.filter(({ plan }) => !!plan === isPlanned).map(({ instance }) => instance!.address);
  const unplanned = [...addressesOf(false), ...imported.unplanned];
  return { planned: addressesOf(true), unplanned, imports: added, alsoChanges: shared };
}

/** The sentence for a plan's effects, or else its warnings. */
export function describeProof({ unplanned, imports }: Proof): { effects: string[]; warnings: string[] } {
  if (unplanned.length > 0) {
    const names = unplanned.slice(0, 3).join(", ") + (unplanned.length > 3 ? " and others" : "");
    const warning = `No provider ran for ${names}, so only the evaluation of the edited code was checked. Run terraform plan before you merge.`;
    return { effects: [], warnings: [warning] };
  }
  const outcome = imports.length > 0 ? "it imports without a change" : "the drift is gone";
  return { effects: [`The provider validated and planned the edited code: ${outcome}.`], warnings: [] };
}

/** After the merge, what refers to an accepted value gets the live one. */
function withLiveValues(state: State, drifted: ComparedResource[], settled: Settled[]): State {
  const instances = new Map(state.instances);
  for (const { instance, subject, differences } of drifted) {
    if (!instance || !subject) continue;
    const live = differences
      .filter(
        ({ field, stray }) => !stray && settled.some((one) => one.address === instance.address && one.field === field),
      )
      .map(({ field }) => field.split(".")[0]!)
      .filter((name) => name in instance.attributes && typeof subject.live[name] !== "object" && name in subject.live)
      .map((name) => [name, subject.live[name]]);
    instances.set(instance.address, {
      ...instance,
      attributes: { ...instance.attributes, ...Object.fromEntries(live) },
    });
  }
  return { ...state, instances };
}

async function newDiagnostic(before: Evaluation, after: Evaluation): Promise<Failure | undefined> {
  await Promise.all([before, after].map(evaluateBodies));
  const broken = before.brokenRules?.() ?? [];
  const rule = after.brokenRules?.().find(({ variable }) => !broken.some((old) => old.variable === variable));
  if (rule) return { why: `the value breaks a validation of ${rule.variable}`, at: rule.at };
  const known = new Set(before.diagnostics.map(({ message }) => message));
  const { message, file, line } = after.diagnostics.find((one) => !known.has(one.message)) ?? {};
  return message ? { why: `in the edited code, ${message}`, at: file && line ? { file, line } : undefined } : undefined;
}

/** Each changed instance's address in the state, which a `moved` block makes another. */
function storedAddresses(state: State, after: Evaluation, changed: InstanceEffect[]): Map<string, InstanceAddress> {
  const wanted = new Set(changed.map(({ address }) => address));
  return new Map(
    [...state.instances.values()].flatMap(({ mode, address }) => {
      const names = mode === "managed" ? [address, declaredIn(after.find(address))?.address ?? address] : [];
      return names.filter((name) => wanted.has(name)).map((name) => [name, address] as const);
    }),
  );
}

function alsoChanges(evaluation: Evaluation, { address, fields }: InstanceEffect): Failure {
  const what = fields.length > 0 ? `${fields.join(", ")} of ${address}` : address;
  return failureAt(evaluation, address, `it would also change ${what}`);
}

function driftLeft(planned: ComparedResource, settled: Settled[]): Unproved | undefined {
  const { result, differences, block, instance } = planned;
  if (settled.length === 0) return undefined;
  if (result.status === "unchecked" || result.failed)
    throw new UserError(`${result.address} could not be checked: ${result.reason}`, "unavailable");
  if (result.status !== "drift" && result.status !== "in-sync")
    return { why: `${result.address} would be ${result.status}`, at: block };
  const stays = ({ field, added = [] }: Difference): boolean =>
    settled.some(
      (one) =>
        one.field === field && (!one.items || one.items.some((item) => added.map(canonical).includes(canonical(item)))),
    );
  const left = differences.filter(stays);
  if (left.length === 0) return undefined;
  const fields = left.map(({ field }) => field);
  const why = `${fields.join(", ")} of ${result.address} would still differ from the cloud`;
  return { why, at: left[0]!.trace?.().source ?? block, address: instance!.address, planned, left: fields };
}

/** The fields that an apply would change because of the patch. Empty when it changes something that has no name. */
function sideEffects(
  before: ComparedResource,
  after: ComparedResource,
  settled: Settled[],
  effect: InstanceEffect | undefined,
): string[] | undefined {
  const isChosen = (name: string): boolean => settled.some(({ field }) => `${name}.`.startsWith(`${field}.`));
  const isOld = ({ field, declared, removed = [] }: Difference): boolean =>
    before.differences.some(
      (old) =>
        old.field === field &&
        (canonical(old.declared) === canonical(declared) ||
          (isChosen(field) && canonical(old.removed ?? []) === canonical(removed))),
    );
  const fields = after.differences.filter((difference) => !isOld(difference)).map(({ field }) => field);
  // Without a plan, or with a value that is not known, nothing shows that a changed argument is harmless.
  const unseen = (effect?.fields ?? []).filter((field) => {
    const root = field.split(".")[0]!;
    const isGuessed = after.plan?.own?.standIns.some(({ path }) => path[0] === root);
    const wasGuessed = before.plan?.own?.standIns.some(({ path }) => path[0] === root);
    if (after.plan) return isGuessed && !(wasGuessed && isChosen(field));
    return !isChosen(field) && !after.result.compared?.includes(root);
  });
  if (fields.length + unseen.length > 0) return [...new Set([...fields, ...unseen])];
  // A stray's own resource leaves its parent's arguments, and so its plan, as they were.
  if (!effect && after.plan?.action === before.plan?.action) return undefined;
  const isReplaced = after.plan?.action === "replace" && before.plan?.action !== "replace";
  const earlier = plannedNames(before).filter((name) => !settled.some(({ field }) => field.split(".")[0] === name));
  const isUnexplained = after.differences.length === 0 && plannedNames(after).some((name) => !earlier.includes(name));
  return isReplaced || isUnexplained ? [] : undefined;
}

/** The attributes that a plan changes, even if only in spelling. */
function plannedNames({ plan }: ComparedResource): string[] {
  if (!plan?.action) return [];
  const live = plan.own?.live ?? {};
  return Object.keys(plan.planned).filter((name) => !RULES.exact.same(plan.planned[name], live[name]));
}
