import { isObject, type Json } from "../../base/json";
import { UserError } from "../../base/user-error";
import { planRevert, type WantedChange } from "../../clouds";
import { isOutdated } from "../../code/hcl/eval/values/value";
import type { Difference } from "../../drift/difference";
import { findField } from "../../drift/field-values";
import { MASK } from "../../report/types";
import type { ComparedResource } from "../../scan/types";
import type { ProviderUse } from "../../stack/types";
import type { InstanceAddress } from "../../terraform/address";
import { secretsOf } from "../../terraform/state-secrets";
import { fingerprintOf } from "../plan/fingerprint";
import { holds, liveValue, reversed } from "../plan/live-values";
import {
  chooseDifferences,
  compareTargets,
  plannedChange,
  resolveTarget,
  titleOf,
  type Planning,
} from "../plan/planning";
import type { CloudOperation, Draft, Plan, Subject, SurgeryRequest } from "../plan/schema";
import { secretLooking } from "../plan/secret-values";

/** One field's move, in clear text: kept only in the vault. */
export interface Move extends WantedChange {
  from: Json;
  sensitive?: boolean;
}

/** What executing, recovering and undoing need beyond the plan, for one resource. */
export interface CloudRecord {
  address: InstanceAddress;
  moves: Move[];
  secrets: Record<string, Json>;
  /** How to reach it when neither the state nor the code can be read. */
  provider?: ProviderUse;
}

export interface CloudDraft extends Draft {
  operation: CloudOperation;
  records: CloudRecord[];
}

interface Repair {
  resource: ComparedResource;
  moves: Move[];
  warnings: string[];
}

export async function draftRevert(planning: Planning, targets: SurgeryRequest["targets"]): Promise<CloudDraft> {
  const addresses = targets.map(({ target }) => resolveTarget(planning.state, target));
  const resources = await compareTargets(
    { ...planning, depth: undefined },
    await planning.stack.code("deployed"),
    addresses,
  );
  const repairs = resources.map((resource, index): Repair => {
    const { chosen, skipped } = chooseDifferences(resource, targets[index]!.fields, (difference) => {
      const { field, declaredUnknown } = difference;
      if (isOutdated(declaredUnknown)) return `${field} is left alone: ${declaredUnknown}. Apply the code first.`;
      const offer = offerFor(resource, [moveOf(difference)]);
      return offer.offered ? undefined : offer.reason;
    });
    const assumed = chosen
      .filter(({ declaredUnknown }) => declaredUnknown)
      .map(({ field, declaredUnknown }) => `${field} goes back to its value in the state: ${declaredUnknown}`);
    return { resource, moves: chosen.map(moveOf), warnings: [...assumed, ...skipped] };
  });
  return draftOf(planning, "Revert", repairs);
}

/** Brings back what the cloud had before a revert, unless it has moved again since. */
export async function draftCloudUndo(planning: Planning, revertId: Plan["id"]): Promise<CloudDraft> {
  const records = await readRecords(planning, revertId);
  const addresses = records.map(({ address }) => address);
  const resources = await compareTargets(
    { ...planning, depth: undefined },
    await planning.stack.code("deployed"),
    addresses,
  );
  const repairs = resources.flatMap((resource, index): Repair[] => {
    const { read, result } = resource;
    if (!read?.live)
      throw new UserError(`${result.address} could not be read: ${result.reason ?? "it is gone"}`, "unavailable");
    const { kind, live } = read;
    const moves = records[index]!.moves.flatMap((move): Move[] => {
      const back = reversed(move);
      if (holds(kind, live, back)) return [];
      if (move.added || move.removed || holds(kind, live, move))
        return [{ ...back, from: liveValue(kind, live, move.field) }];
      throw new UserError(
        `${move.field} of ${result.address} has changed again since, so undoing would lose that.`,
        "conflict",
      );
    });
    return moves.length > 0
      ? [{ resource, moves, warnings: [`${result.address} will differ from its code again.`] }]
      : [];
  });
  if (repairs.length === 0) throw new UserError("The cloud already has its earlier values.", "conflict");
  return draftOf(planning, "Undo the revert of", repairs);
}

export async function readRecords({ vault }: Pick<Planning, "vault">, planId: string): Promise<CloudRecord[]> {
  const stored = await vault.get(planId, "cloud");
  if (!stored) throw new UserError(`The earlier values of surgery ${planId} are not kept here.`, "not-found");
  return (JSON.parse(stored.toString()) as { version: 1; records: CloudRecord[] }).records;
}

function moveOf({ field, declared, live, added, removed, sensitive }: Difference): Move {
  return { field, value: declared, from: live, added, removed, sensitive };
}

function offerFor({ read }: ComparedResource, moves: Move[]) {
  return planRevert(read!.kind, read!.target, read!.live!, moves);
}

async function draftOf({ id, state }: Planning, verb: string, repairs: Repair[]): Promise<CloudDraft> {
  const operation: CloudOperation = { type: "cloud", resources: [] };
  const subjects: Subject[] = [];
  const records: CloudRecord[] = [];
  const effects: string[] = [];
  const warnings: string[] = [];
  for (const repair of repairs) {
    const { resource, moves } = repair;
    const { address = "", crn = "", type } = resource.result;
    const offer = offerFor(resource, moves);
    if (!offer.offered) throw new UserError(`${address} cannot be changed. ${offer.reason}`, "conflict");
    const secrets = { ...offer.secrets };
    const hidden = secretTexts(resource, moves, secretsOf(state));
    const conceal = (calls: typeof offer.plan.steps) =>
      calls.map((call) => ({
        ...call,
        input: concealed(call.input, hidden, secrets) as typeof call.input,
        summary: hidden.reduce((text, secret) => text.replaceAll(secret, MASK), call.summary),
      }));
    const [steps, always] = [conceal(offer.plan.steps), conceal(offer.plan.always)];
    const fingerprint = await fingerprintOf({ moves, secrets }, id);
    operation.resources.push({ address, crn, fingerprint, region: offer.plan.region, steps, always });
    const changes = moves.map(({ value, ...move }) => plannedChange({ ...move, to: value }));
    subjects.push({ address, type, crn, action: "update", changes });
    records.push({ address: address as InstanceAddress, moves, secrets });
    const about = (sentence: string) => (repairs.length > 1 ? `${address}: ${sentence}` : sentence);
    warnings.push(...[...offer.plan.costs, ...repair.warnings].map(about));
  }
  effects.push("The code and the state are not touched, and no resource is deleted.");
  return { title: titleOf(verb, subjects), subjects, operation, effects, warnings, records };
}

/** A kind hides the fields that are always secret. Any other may be secret through its variable, or the state's marks. */
function secretTexts(
  { read, instance, declared, differences }: ComparedResource,
  moves: Move[],
  known: string[],
): string[] {
  const leaves = (value: unknown): string[] =>
    typeof value === "object" ? Object.values(value ?? {}).flatMap(leaves) : value === undefined ? [] : [String(value)];
  const follow = (root: unknown, path: (string | number)[]) =>
    path.reduce((value, step) => (value as Record<string | number, unknown> | undefined)?.[step], root);
  const marked = (instance?.sensitivePaths ?? []).filter(
    ([name]) => !findField(read!.kind, String(name))?.field.sensitive,
  );
  const secretTags = (declared?.keys(["tags"]).keys ?? [])
    .map((key) => ["tags", key])
    .filter((path) => declared?.get(path).sensitive);
  const values = [
    ...moves.filter((move) => move.sensitive).map(({ value, from }) => [value, from]),
    ...differences.filter((difference) => difference.sensitive).map(({ live }) => live),
    // Some calls send back values that have not drifted, such as a bucket's other tags.
    ...secretLooking(read!.kind.type, read!.live!, known)
      .filter(({ value }) => typeof value === "string")
      .map(({ value }) => value),
    ...[...marked, ...secretTags].map((path) => follow(read!.live, path)),
  ];
  return [...new Set(leaves(values))].filter((text) => text !== "" && text !== "true" && text !== "false");
}

function concealed(value: Json, hidden: string[], secrets: Record<string, Json>): Json {
  if (Array.isArray(value)) return value.map((item) => concealed(item, hidden, secrets));
  if (isObject(value)) {
    if ("$secret" in value) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, concealed(item, hidden, secrets)]));
  }
  const text = String(value);
  if (!hidden.some((secret) => (secret.length < 4 ? text === secret : text.includes(secret)))) return value;
  const name = `value ${Object.keys(secrets).length + 1}`;
  secrets[name] = value;
  return { $secret: name };
}
