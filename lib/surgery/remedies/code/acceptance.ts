import { isBlank, isObject } from "../../../base/json";
import { parentOfType } from "../../../clouds";
import { printName, printValue } from "../../../code/hcl/edit/print";
import type { Difference } from "../../../drift/difference";
import { findField } from "../../../drift/field-values";
import type { ComparedResource } from "../../../scan/types";
import type { StackCode } from "../../../stack/types";
import type { InstanceAddress } from "../../../terraform/address";
import { chooseDifferences, isAskedFor, isRepairable, plannedChange, type Planning } from "../../plan/planning";
import type { Subject } from "../../plan/schema";
import type { CodeChange } from "./change";
import { declareStray } from "./parts/declare";
import { strayOf } from "./parts/style";
import type { Proof, Settled, Unproved } from "./proof/prove";
import { byHand, type Failure, SECRET } from "./proof/refusal";
import { hintAt } from "./values/stuck";
import { writeValues } from "./values/write-values";
import { written } from "./write/live-value";

/** A provider may fill in a new block with a default that the cloud does not have, which only its plan shows. */
const MAX_CORRECTIONS = 2;

const rootOf = (field: string): string => field.split(".")[0]!;

/** Accepting the drift of one resource: which fields are still in, and why the others are not. */
export class Acceptance {
  private readonly failures = new Map<Difference, Failure>();
  /** Arguments that cannot stay beside a new one. */
  private readonly conflicting = new Set<string>();
  /** The resource as it was planned with earlier versions of the patch. */
  private corrections: ComparedResource[] = [];
  private stuck = new Map<string, Failure>();
  private notes: string[] = [];

  constructor(
    readonly address: InstanceAddress,
    private readonly resource: ComparedResource,
    private readonly fields: string[] | undefined,
  ) {
    if (!resource.plan) for (const name of swappedOut(this.choose().chosen, resource)) this.conflicting.add(name);
  }

  /** Throws when no field is left, or one that was asked for by name is lost. */
  private choose(): ReturnType<typeof chooseDifferences> {
    return chooseDifferences(this.resource, this.fields, (difference) => {
      const failure = this.failureOf(difference);
      return failure && byHand(difference.field, failure);
    });
  }

  private failureOf(difference: Difference): Failure | undefined {
    return this.failures.get(difference) ?? refusalOf(this.resource, difference);
  }

  private chosen(): Difference[] {
    const { chosen } = this.choose();
    return this.resource.differences.filter((one) => chosen.includes(one) || this.conflicting.has(one.field));
  }

  async write(planning: Planning, code: StackCode, onto: CodeChange): Promise<CodeChange> {
    const { resource } = this;
    const failed = this.failures.size;
    const { chosen } = this.choose();
    const values = chosen.filter((difference) => !strayOf(resource, difference));
    let change = onto;
    this.notes = [];
    for (const planned of values.length > 0 ? [resource, ...this.corrections] : []) {
      const own =
        planned === resource
          ? values
          : planned.differences.filter((one) => this.concerns(one.field) && !refusalOf(planned, one));
      const outcome = await writeValues(planning, code, change, planned, own, this.conflicting);
      change = outcome.change;
      this.notes.push(...outcome.warnings);
      if (planned !== resource) continue;
      this.stuck = outcome.stuck;
      for (const difference of values.filter(({ field }) => !outcome.moved.has(field)))
        this.failures.set(difference, outcome.stuck.get(difference.field) ?? unwritable(resource, difference));
    }
    for (const difference of chosen) {
      const stray = strayOf(resource, difference);
      const declared = stray && (await declareStray(planning, code, change, stray));
      if (declared && "why" in declared) this.failures.set(difference, declared);
      else if (declared) {
        change = declared.change;
        this.notes.push(...declared.warnings);
      }
    }
    if (this.failures.size === failed) return change;
    this.corrections = [];
    return this.write(planning, code, onto);
  }

  /** It was chosen, or the patch made it differ inside an argument that it edits. */
  private concerns(field: string): boolean {
    const chosen = this.chosen();
    const known = this.resource.differences.find((difference) => difference.field === field);
    return known ? chosen.includes(known) : chosen.some((difference) => rootOf(difference.field) === rootOf(field));
  }

  settled(): Settled[] {
    return this.chosen().map(({ field }) => ({ address: this.address, field }));
  }

  /** A change to another argument or instance is a person's choice. One inside an edited argument is a wrong edit. */
  spoiledBy({ alsoChanges }: Proof): Unproved | undefined {
    const own = alsoChanges.find(({ address }) => address === this.address);
    if (!own || (own.fields.length > 0 && !own.fields.some((field) => this.concerns(field)))) return undefined;
    const why = `with the edit, Terraform would ${own.fields.length > 0 ? `change ${own.fields.join(", ")}` : "still change it"}`;
    return { why, address: this.address, at: this.resource.block, planned: own.planned };
  }

  learnFrom(failure: Unproved): void {
    const { why, planned, left } = failure;
    const conflicts = planned ? [] : this.blankInCloud().filter((name) => new RegExp(`\\b${name}\\b`).test(why));
    if (conflicts.length > 0) return conflicts.forEach((name) => this.conflicting.add(name));
    if (planned?.plan && this.stuck.size === 0 && this.corrections.length < MAX_CORRECTIONS)
      return void this.corrections.push(planned);
    const { chosen } = this.choose();
    const named = chosen.filter(({ field }) => (left ? left.includes(field) : why.includes(rootOf(field))));
    for (const difference of named.length > 0 ? named : chosen)
      this.failures.set(difference, this.stuck.get(difference.field) ?? failure);
    this.corrections = [];
    if (this.resource.plan) this.conflicting.clear();
  }

  /** The arguments that the code sets and the cloud has no value for. */
  private blankInCloud(): string[] {
    const { declared, subject } = this.resource;
    return declared!
      .keys([])
      .keys.map(String)
      .filter((name) => {
        const live = subject!.live[name];
        return !this.conflicting.has(name) && declared!.get([name]).status === "known" && (isBlank(live) || !live);
      });
  }

  subject(): Subject {
    const { address = "", type, crn } = this.resource.result;
    // An argument that goes because it conflicts with a new one may be a secret.
    const changes = this.chosen().map((one) => plannedChange({ ...one, from: one.declared, to: one.live }));
    return { address, type, crn, action: "update", changes };
  }

  /** The drift that was asked for and stays, as `address: field`. */
  handEdits(): string[] {
    return this.resource.differences
      .filter((one) => isAskedFor(this.fields, one) && isRepairable(one) && this.failureOf(one))
      .map(({ field }) => `${this.address}: ${field}`);
  }

  warnings(): string[] {
    return [...this.notes, ...this.choose().skipped];
  }
}

function refusalOf(resource: ComparedResource, difference: Difference): Failure | undefined {
  const { declaredUnknown, trace, sensitive, field } = difference;
  if (strayOf(resource, difference)) return undefined;
  const { watched } = parentOfType(resource.result.type) ?? {};
  if (watched?.name === field) return { why: watched.instead };
  if (sensitive) {
    const { origins, source } = trace?.() ?? {};
    const at = origins?.find(({ range }) => range)?.range ?? source;
    return { why: SECRET, at };
  }
  if (!declaredUnknown && trace) return undefined;
  return {
    ...unwritable(resource, difference),
    why: `its declared value is unknown (${declaredUnknown ?? "there is no code"})`,
  };
}

function unwritable({ subject, result, declared }: ComparedResource, { field, live, trace }: Difference): Failure {
  const advice = parentOfType(result.type)?.parts.find(({ name }) => name === field)?.declare;
  if (typeof advice === "string") return { why: advice, at: trace?.().source };
  const isReshaped = subject && findField(subject.kind, field)?.field.reshaped;
  const isPlain =
    !isReshaped && live !== null && (typeof live !== "object" || (Array.isArray(live) && !live.some(isObject)));
  const why = "no argument in the code gives it";
  // Deeper down, a field's name does not tell a dot inside a key from a step.
  const [, map, name] = /^(?:(tags|labels)\.|(?=[^.]+$))(.+)$/.exec(field) ?? [];
  if (!isPlain || !name || !declared) return { why, at: trace?.().source };
  const write = `${printName(name)} = ${printValue(written(live, name))}`;
  return { why, ...hintAt(declared, map ? [map, name] : [name], write) };
}

/** No provider says which arguments exclude each other, so a target that has given way to another goes with it. */
function swappedOut(chosen: Difference[], { differences }: ComparedResource): string[] {
  const isTarget = ({ field }: Difference): boolean => /^\w+_(id|arn)$|^cidr_\w+$/.test(field);
  if (!chosen.some((one) => isTarget(one) && isBlank(one.declared))) return [];
  return differences.filter((one) => isTarget(one) && isBlank(one.live) && isRepairable(one)).map(({ field }) => field);
}
