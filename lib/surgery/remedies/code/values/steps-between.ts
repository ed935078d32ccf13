/** The smallest changes that turn what the code declares into what the cloud has. */
import { childOf, isBlank, isObject, type Json, type JsonObject } from "../../../../base/json";
import type { Wish } from "../../../../code/hcl/rewrite";
import type { DeclaredBody, ValuePath } from "../../../../code/hcl/types";
import { items } from "../../../../drift/attributes";
import { canonical, RULES } from "../../../../drift/rules";
import type { BlockSchema, ValueType } from "../../../../providers/types";
import { childType, kindOf, typeOfBlock } from "../../../../providers/values/value-types";
import type { Failure } from "../proof/refusal";
import { blockSchemaOf, parseDocument, written, writtenBody } from "../write/live-value";
import { policySteps } from "./policy-steps";
import type { Spellings } from "./spellings";
import { leavesOf, stepOf, type Step } from "./step";

export interface Comparing {
  body: DeclaredBody;
  /** Absent in a quick scan, which knows only which arguments hold blocks. */
  schema?: BlockSchema;
  blockNames?: string[];
  spellings?: Spellings;
  replacesBlocks?: boolean;
}

/** Where the comparison is. */
interface At {
  path: ValuePath;
  type?: ValueType;
  /** Of the block, or of each of the blocks, at the path. */
  block?: BlockSchema;
  isRequired?: boolean;
  inDocument?: boolean;
}

type Steps = (Step | Failure)[];
type Value = Json | undefined;

export function stepsBetween(comparing: Comparing, path: ValuePath, declared: Value, wanted: Value): Steps {
  const { body, schema, blockNames = [], spellings, replacesBlocks } = comparing;
  const isAttributeAsBlocks = schema
    ? !!schema.attributes[path[0]!] && !!blockSchemaOf(schema, String(path[0]))
    : blockNames.includes(String(path[0]));
  const step = (at: At, value: Json, adds?: Wish["adds"]): Step =>
    stepOf(body, { path: at.path, value, adds, isAttributeAsBlocks }, (references) =>
      at.block
        ? writtenBody(at.block, value as JsonObject, references)
        : (written(value, "", references) as JsonObject),
    );

  function isSame(at: At, own: Value, theirs: Value): boolean {
    if (at.inDocument) return samePart(own, theirs);
    if (isBlank(own) && isBlank(theirs)) return true;
    if (canonical(own) === canonical(theirs) || spellings?.gives(at.path, own, theirs)) return true;
    return own == null && (theirs === false || theirs === 0) && !!spellings && !spellings.hasDefault(at.path);
  }

  function between(at: At, own: Value, theirs: Value): Steps {
    if (isSame(at, own, theirs)) return [];
    const [before, after] = [own, theirs].map((value) => (at.inDocument ? undefined : parseDocument(value ?? null)));
    if (before && after) {
      const { policy } = body.trace(at.path);
      return policy ? policySteps(policy, theirs!) : between({ path: at.path, inDocument: true }, before, after);
    }
    const isBlocks = !!at.block || (at.path.length === 1 && blockNames.includes(String(at.path[0])));
    if (isObject(theirs) && own == null && isBlocks) return [step(at, pruned(at, theirs), "block")];
    if (
      isObject(theirs) &&
      (isObject(own) || (own == null && !at.inDocument && kindOf(at.type ?? "dynamic") === "map"))
    )
      return keysOf(own, theirs).flatMap((key) => between(into(at, key), childOf(own, key), childOf(theirs, key)));
    if (isObject(own) && isBlank(theirs) && !at.inDocument && !isBlocks)
      return Object.keys(own).flatMap((key) => between(into(at, key), own[key], null));
    if (Array.isArray(own) ? at.inDocument || isList(theirs) : isBlocks && Array.isArray(theirs))
      return inLists(at, items(own), items(theirs), isBlocks);
    return [step(at, isBlank(theirs) && !at.isRequired ? null : pruned(at, theirs ?? null))];
  }

  /** Items come before they go, so that a block is not removed as the last of its kind before its successor is in. */
  function inLists(at: At, own: Json[], theirs: Json[], isBlocks: boolean): Steps {
    const inner = (from: number, to: number): Steps => between(into(at, from), own[from], theirs[to]);
    const isLone = own.length === 1 && theirs.length === 1;
    const mayEdit = (from: number, to: number, distance: number): boolean =>
      distance === 0 ||
      (!(replacesBlocks && isBlocks && at.path.length === 1) &&
        (isLone || (isObject(own[from]) && 2 * distance <= leavesOf(pruned(into(at, from), theirs[to]!)))));
    const candidates = own.flatMap((item, from) => {
      const exact = theirs.flatMap((other, to) =>
        isSame(into(at, from), item, other) ? [{ from, to, distance: 0 }] : [],
      );
      if (exact.length > 0 || !(isLone || isObject(item))) return exact;
      return theirs.map((_, to) => ({ from, to, distance: inner(from, to).length }));
    });
    const pairs = new Map<number, number>();
    const taken = new Set<number>();
    for (const { from, to, distance } of candidates.sort((left, right) => left.distance - right.distance)) {
      if (pairs.has(from) || taken.has(to) || !mayEdit(from, to, distance)) continue;
      pairs.set(from, to);
      taken.add(to);
    }
    const order = [...pairs].sort(([left], [right]) => left - right).map(([, to]) => to);
    if (kindOf(at.type ?? "dynamic") === "list" && !replacesBlocks && order.some((to, place) => to !== place)) {
      pairs.clear();
      for (let index = 0; index < Math.min(own.length, theirs.length); index++) pairs.set(index, index);
    }
    const paired = new Set(pairs.values());
    return [
      ...[...pairs].flatMap(([from, to]) => inner(from, to)),
      ...theirs.flatMap((item, to) =>
        paired.has(to) ? [] : [step(at, pruned(into(at, to), item), isBlocks ? "block" : "item")],
      ),
      ...[...own.keys()].flatMap((from) => (pairs.has(from) ? [] : [step(into(at, from), null)])).reverse(),
    ];
  }

  /** Without what the provider gives by itself. */
  function pruned(at: At, value: Json): Json {
    if (at.inDocument || !spellings) return value;
    if (Array.isArray(value)) return value.map((item, index) => pruned(into(at, index), item));
    if (!isObject(value) || kindOf(at.type ?? "dynamic") !== "object") return value;
    const entries = Object.entries(value).flatMap(([key, item]) => {
      const inner = into(at, key);
      // A list of objects does not say which of their attributes are required, and a port of 0 often is.
      const isKept =
        (inner.isRequired && !isBlank(item)) ||
        (isAttributeAsBlocks && item === 0 && !spellings.gives(inner.path, null, 0));
      return isKept || !isSame(inner, null, item) ? [[key, pruned(inner, item)] as const] : [];
    });
    return Object.fromEntries(entries);
  }

  const root: At = { path: [], type: schema && typeOfBlock(schema), block: schema };
  return between(path.reduce(into, root), declared, wanted);
}

function into({ path, type, block, inDocument }: At, step: string | number): At {
  const inner = typeof step === "number" ? block : block && blockSchemaOf(block, step);
  const isRequired = block?.attributes[step]?.required;
  return { path: [...path, step], type: type && childType(type, step), block: inner, isRequired, inDocument };
}

function isList(value: Value): boolean {
  return value == null || Array.isArray(value);
}

function keysOf(...objects: Value[]): string[] {
  return [...new Set(objects.flatMap((object) => (isObject(object) ? Object.keys(object) : [])))];
}

/** In a document, the cloud reorders lists, unwraps those of one, and respells a statement's principals. */
function samePart(left: Value, right: Value): boolean {
  if (isBlank(left) || isBlank(right)) return isBlank(left) && isBlank(right);
  if (Array.isArray(left) || Array.isArray(right)) {
    const covers = (all: Json[], some: Json[]) => some.every((one) => all.some((other) => samePart(one, other)));
    return covers(items(left), items(right)) && covers(items(right), items(left));
  }
  if (!isObject(left) || !isObject(right)) return !isObject(left) && !isObject(right) && String(left) === String(right);
  if ("Effect" in left) return RULES.policy.same({ Statement: left }, { Statement: right });
  return keysOf(left, right).every((key) => samePart(left[key], right[key]));
}
