/** Plans a revert, or its undo. A resource's provider changes what it can, and our own calls the rest. */
import { isUserError, UserError } from "../../base/user-error";
import { providerLimitOn, SAVED_PLAN } from "../../clouds";
import { isOutdated } from "../../code/hcl/eval/values/value";
import type { Difference } from "../../drift/difference";
import type { ComparedResource } from "../../scan/types";
import type { InstanceAddress } from "../../terraform/address";
import {
  chooseDifferences,
  compareTargets,
  isAskedFor,
  isRepairable,
  resolveTarget,
  titleOf,
  type Planning,
} from "../plan/planning";
import type { CloudOperation, Draft, Plan, Subject, SurgeryRequest } from "../plan/schema";
import { type StackProviders, withProviders } from "../plan/stack-providers";
import { type Baseline, baselineOf, isPlanned } from "./revert-baseline";
import { callRefusals, movesBack, movesOf, withParts, workByCalls } from "./revert-calls";
import { workByProvider } from "./revert-preview";
import { planRevertWith, planUndoWith } from "./revert-provider";
import { type CloudRecord, readRecords, type Work } from "./revert-records";

export interface CloudDraft extends Draft {
  operation: CloudOperation;
  records: CloudRecord[];
}

interface Target {
  resource: ComparedResource;
  fields?: string[];
  baseline?: Baseline;
  /** Why its provider could not be used. */
  shortfall?: string;
}

/** With `approved`, each resource is planned the way that it was then, whatever these credentials allow. */
export function draftRevert(
  planning: Planning,
  wanted: SurgeryRequest["targets"],
  approved?: CloudOperation,
): Promise<CloudDraft> {
  return withProviders(planning, { writable: false }, async (providers) => {
    const addresses = wanted.map(({ target }) => resolveTarget(planning.state, target));
    const resources = await compareDeployed(planning, addresses);
    const targets: Target[] = [];
    for (const [index, resource] of resources.entries()) {
      const isRequired = approved?.resources.some((it) => it.provider && it.address === resource.instance?.address);
      const isTried = isRequired ?? (planning.depth === "full" && resource.result.status === "drift");
      const found = isTried ? await findBaseline(providers, resource, !!isRequired) : {};
      targets.push({ resource, fields: wanted[index]!.fields, ...found });
    }
    const needCalls = targets.filter((target) => askedOfCalls(target).length > 0);
    const asked = needCalls.map((target) => ({
      address: target.resource.instance!.address,
      moves: askedOfCalls(target),
    }));
    const swept = await sweep(planning, asked, planning.depth ? undefined : needCalls.map(({ resource }) => resource));
    const works: Work[] = [];
    for (const target of targets) works.push(...(await worksFor(planning, target, swept[needCalls.indexOf(target)])));
    for (const [at, { planned }] of works.entries()) spellAsApproved(planned, approved?.resources[at]);
    return draftOf("Revert", works);
  });
}

/** Plans from Suture's first release name no tier for a parameter, and a standard one needs none to be the same call. */
function spellAsApproved({ steps }: Work["planned"], approved: Work["planned"] | undefined): void {
  for (const [at, { action, input }] of steps.entries())
    if (action === "PutParameter" && input.Tier === "Standard" && approved && !approved.steps[at]?.input.Tier)
      delete input.Tier;
}

async function compareDeployed(planning: Planning, addresses: InstanceAddress[]): Promise<ComparedResource[]> {
  return addresses.length === 0 ? [] : compareTargets(planning, await planning.stack.code("deployed"), addresses);
}

/** Our own calls know a resource as the sweep reads it. */
export async function sweep(
  planning: Planning,
  wanted: { address: InstanceAddress; moves: { field: string }[] }[],
  swept?: ComparedResource[],
): Promise<ComparedResource[]> {
  swept ??= await compareDeployed(
    { ...planning, depth: undefined },
    wanted.map(({ address }) => address),
  );
  return Promise.all(
    swept.map((resource, at) =>
      withParts(
        resource,
        wanted[at]!.moves.map(({ field }) => field),
      ),
    ),
  );
}

async function findBaseline(
  providers: StackProviders,
  resource: ComparedResource,
  isRequired: boolean,
): Promise<Pick<Target, "baseline" | "shortfall">> {
  try {
    const found = await providers.read(resource.instance!);
    return found ? { baseline: await baselineOf(found, resource, providers) } : {};
  } catch (error) {
    // As in a scan, a provider that cannot be had is done without, and one that fails is not.
    if (isRequired || resource.result.failed || !isUserError(error)) throw error;
    return { shortfall: error.message };
  }
}

function isByProvider({ baseline }: Target, difference: Difference): boolean {
  return !!baseline && isPlanned(baseline, difference);
}

function askedOfCalls(target: Target): Difference[] {
  return target.resource.differences.filter(
    (it) => isAskedFor(target.fields, it) && isRepairable(it) && !isByProvider(target, it),
  );
}

async function worksFor(planning: Planning, target: Target, swept: ComparedResource | undefined): Promise<Work[]> {
  const { resource, fields, baseline, shortfall } = target;
  const refusalOfCalls = swept && callRefusals(swept, askedOfCalls(target));
  const refusal = (difference: Difference): string | undefined => {
    const { field, declaredUnknown, forcesReplacement, live: from, declared: to } = difference;
    if (isOutdated(declaredUnknown)) return `${field} is left alone: ${declaredUnknown}. Apply the code first.`;
    if (!isByProvider(target, difference)) return refusalOfCalls!(difference);
    if (forcesReplacement) return `${field} is left alone: only a replacement restores it. ${SAVED_PLAN}`;
    const limit = providerLimitOn(resource.result.type, [{ field, from, to }], baseline!.live);
    return limit && `${field} is left alone. ${limit}`;
  };
  const { chosen, skipped } = chooseDifferences(resource, fields, refusal);
  const planned = chosen.filter((it) => isByProvider(target, it));
  const called = chosen.filter((it) => !planned.includes(it));
  const works: Work[] = [];
  if (baseline && planned.length > 0) {
    const spare = resource.differences.filter(
      (it) =>
        !chosen.includes(it) &&
        isRepairable(it) &&
        it.cause !== "conflict" &&
        !it.declaredUnknown &&
        isByProvider(target, it) &&
        !refusal(it),
    );
    works.push(await workByProvider(planning, baseline, await planRevertWith(baseline, planned, spare)));
  }
  if (called.length > 0) works.push(await workByCalls(planning, swept!, movesOf(swept!, called)));
  works
    .at(-1)!
    .warnings.push(
      ...chosen.flatMap(({ field, declaredUnknown }) =>
        declaredUnknown ? [`${field} goes back to its value in the state: ${declaredUnknown}`] : [],
      ),
      ...chosen
        .filter(({ cause }) => cause === "conflict")
        .map(({ field }) => `The code's ${field} has changed since the last apply too, so this deploys its new value.`),
      ...skipped,
      ...(shortfall ? [`Suture makes its own calls. ${shortfall}`] : []),
    );
  return works;
}

/** Brings back what the cloud had before a revert, unless it has moved again since. */
export function draftCloudUndo(planning: Planning, revertId: Plan["id"]): Promise<CloudDraft> {
  return withProviders(planning, { writable: false }, async (providers) => {
    const records = await readRecords(planning.vault, revertId);
    const [updated, called] = [records.filter(({ update }) => update), records.filter(({ update }) => !update)];
    const compared = await compareDeployed(
      planning,
      updated.map(({ address }) => address),
    );
    const swept = await sweep(planning, called);
    const works: Work[] = [];
    for (const record of records) {
      const { address, update } = record;
      if (update) {
        const { baseline } = await findBaseline(providers, compared[updated.indexOf(record)]!, true);
        if (!baseline) throw new UserError(`${address} could not be read: it is gone`, "unavailable");
        const repair = await planUndoWith(baseline, update);
        if (repair) works.push(await workByProvider(planning, baseline, repair));
      } else {
        const resource = swept[called.indexOf(record)]!;
        const moves = movesBack(resource, record.moves);
        if (moves.length > 0) works.push(await workByCalls(planning, resource, moves, record.earlier));
      }
    }
    if (works.length === 0) throw new UserError("The cloud already has its earlier values.", "conflict");
    for (const { warnings, planned } of works) warnings.push(`${planned.address} will differ from its code again.`);
    return draftOf("Undo the revert of", works);
  });
}

function draftOf(verb: string, works: Work[]): CloudDraft {
  const subjects = new Map<string, Subject>();
  for (const {
    planned: { address, crn },
    type,
    changes,
  } of works) {
    const earlier = subjects.get(address)?.changes ?? [];
    subjects.set(address, { address, type, ...(crn && { crn }), action: "update", changes: [...earlier, ...changes] });
  }
  const warnings = works.flatMap(({ planned, warnings }) =>
    warnings.map((sentence) => (subjects.size > 1 ? `${planned.address}: ${sentence}` : sentence)),
  );
  return {
    title: titleOf(verb, [...subjects.values()]),
    subjects: [...subjects.values()],
    operation: { type: "cloud", resources: works.map(({ planned }) => planned) },
    effects: [
      ...(works.some(({ planned }) => planned.provider)
        ? ["Every other field keeps the value that it has in the cloud."]
        : []),
      "The code and the state are not touched, and no resource in the state is deleted.",
    ],
    warnings: [...new Set(warnings)],
    records: works.map(({ record }) => record),
  };
}
