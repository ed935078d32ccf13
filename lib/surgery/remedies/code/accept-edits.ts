/** The ways to make the code say a field's live value. Each is only a trial until evaluation has proved it. */
import { isObject, type JsonObject, type Json } from "../../../base/json";
import { addBlocks, removeBlock } from "../../../code/hcl/edit/blocks";
import { editEncoded, replaceDocument } from "../../../code/hcl/edit/documents";
import type { Trace, ValuePath } from "../../../code/hcl/types";
import { items } from "../../../drift/attributes";
import type { Difference } from "../../../drift/difference";
import type { Field } from "../../../drift/field";
import { fieldValue, findField } from "../../../drift/field-values";
import { canonical, RULES } from "../../../drift/rules";
import { isEmpty } from "../../../drift/rules/canonical";
import type { ComparedResource } from "../../../scan/types";
import { editAt, literalEdits, type Edit, type Refusal } from "./literal-edits";
import { policyEdits, policySteps } from "./policy-edits";

export interface Drifted {
  resource: ComparedResource;
  difference: Difference;
}

/** Likeliest first, and never none. */
export function editsFor(drifted: Drifted): Edit[] | Refusal {
  const { resource, difference } = drifted;
  const trace = difference.trace!();
  if (trace.policy) return policyEdits(trace.policy, difference.live);
  const place = `${trace.source.file}:${trace.source.line}`;
  const field = resource.read && findField(resource.read.kind, difference.field)?.field;
  if (field?.reshaped && !field.asBlocks) return { why: `${place} does not spell it the way the cloud does` };
  if (field?.asBlocks && difference.unset && !RULES.set.same(difference.added, fieldValue(field, resource.read!.live!)))
    return {
      why: `${place} has no ${field.name} block, and one would make Terraform delete those that other resources own`,
    };
  const edits = field?.asBlocks
    ? blockEdits(drifted, field, trace).map((edit) => ({ ...edit, isPartial: true }))
    : [...documentEdits(trace, difference), ...literalEdits(trace, difference.live)];
  if (edits.length > 0) return edits;
  const outside = trace.origins.find(({ range }) => !range);
  return {
    why: outside ? `it comes from ${outside.label}, which is set outside the repository` : `it is computed at ${place}`,
  };
}

/** How far the code is from the cloud, in the parts that a partial edit settles. */
export function partsApart({ difference }: Drifted): number {
  const { added = [], removed = [], live } = difference;
  const policy = difference.trace?.().policy;
  return policy ? policySteps(policy, live).length : added.length + removed.length;
}

function documentEdits(trace: Trace, difference: Difference): Edit[] {
  const [before, after] = [difference.declared, difference.live].map(parseDocument);
  const [origin] = trace.origins;
  if (!before || !after || !origin?.range) return [];
  // A heredoc stays a heredoc only when the new text has lines of its own.
  if (origin.verbatim)
    return String(difference.declared).endsWith("\n") ? literalEdits(trace, `${JSON.stringify(after, null, 2)}\n`) : [];
  if (origin.kind === "file" && trace.origins.length === 1 && origin.range.file.endsWith(".json"))
    return [
      editAt(origin.range, async (text) => replaceDocument(text, origin.range!, { before, after, same: samePart })),
    ];
  return trace.trail.flatMap(({ range }) =>
    range ? [editAt(range, (text) => editEncoded(text, range, { before, after, same: samePart }), trace.trail)] : [],
  );
}

function parseDocument(value: Json): JsonObject | undefined {
  try {
    const parsed: unknown = typeof value === "string" && JSON.parse(value);
    return isObject(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** The cloud reorders lists, unwraps those of one, and respells a statement's principals. */
function samePart(left: Json | undefined, right: Json | undefined): boolean {
  if (isEmpty(left) || isEmpty(right)) return isEmpty(left) && isEmpty(right);
  if (Array.isArray(left) || Array.isArray(right)) {
    const covers = (all: Json[], some: Json[]) => some.every((one) => all.some((other) => samePart(one, other)));
    return covers(items(left), items(right)) && covers(items(right), items(left));
  }
  if (!isObject(left) || !isObject(right)) return !isObject(left) && !isObject(right) && String(left) === String(right);
  if ("Effect" in left) return RULES.policy.same({ Statement: left }, { Statement: right });
  return Object.keys({ ...left, ...right }).every((key) => samePart(left[key], right[key]));
}

/** What the cloud gained comes first, so that a block is not removed as the last of its kind before its successor is in. */
function blockEdits({ resource, difference }: Drifted, field: Field, trace: Trace): Edit[] {
  const { name } = field;
  const { added = [], removed = [] } = difference;
  const isOurs = trace.trail[0]?.label === name;
  const home = isOurs ? trace.source : trace.insertion?.range;
  const newBlocks = field.asBlocks!(added);
  const [come, gone] = [new Set(added.map(canonical)), new Set(removed.map(canonical))];
  const itemsOf = (block: Json) =>
    items(fieldValue(field, { id: resource.read!.live!.id, [name]: [block] })).map(canonical);
  const declared = resource.declared!.get([name]);
  const inPlace = items(declared.status === "known" ? declared.value : []).flatMap((block, index) => {
    const own = itemsOf(block);
    if (!isObject(block) || !own.some((item) => gone.has(item))) return [];
    const traceOf = (...path: ValuePath) => resource.declared!.trace([name, index, ...path]);
    const { source } = traceOf();
    if (own.every((item) => gone.has(item)))
      return isOurs && added.length === 0 ? [editAt(source, (text) => removeBlock(text, source, name))] : [];
    const leavesOnlyWithGone = (rest: JsonObject) => {
      const lost = own.filter((item) => !itemsOf({ ...block, ...rest }).includes(item));
      return lost.length > 0 && lost.every((item) => gone.has(item));
    };
    return Object.entries(block).flatMap(([key, list]) => {
      if (!Array.isArray(list))
        return list === true && added.length === 0 && leavesOnlyWithGone({ [key]: false })
          ? literalEdits(traceOf(key), null)
          : [];
      const kept = list.filter((entry) => !leavesOnlyWithGone({ [key]: list.filter((other) => other !== entry) }));
      // A refresh gathers what is left of a block with what has joined it, and Terraform would plan to split them.
      const joined = newBlocks
        .flatMap((other) => items(other[key]))
        .filter((entry) => itemsOf({ ...block, [key]: [entry] }).some((item) => come.has(item)));
      if (kept.length === list.length || (added.length > 0 && joined.length === 0)) return [];
      return literalEdits(traceOf(key), [...kept, ...new Set(joined)]);
    });
  });
  if (added.length === 0 || !home) return inPlace;
  return [...inPlace, editAt(home, (text) => addBlocks(text, home, name, newBlocks))];
}
