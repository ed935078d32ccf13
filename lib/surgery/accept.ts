import { findField } from "../clouds";
import type { Difference } from "../drift/difference";
import { UserError, isUserError } from "../errors/user-error";
import { addAttribute, removeAttribute, replaceLiteral } from "../hcl/edit";
import type { Evaluation, Range, Trace, ValuePath } from "../hcl/types";
import type { ComparedResource } from "../scan/types";
import type { InstanceAddress } from "../terraform/address";
import { CodeChange } from "./code-change";
import { codeDraft } from "./code-draft";
import type { Draft, Subject, SurgeryRequest } from "./plan";
import { chooseDifferences, compareTargets, resolveTarget, titleOf, type Planning } from "./planning";

interface Edit {
  file: string;
  apply(text: string): Promise<string>;
}

export async function draftAccept(planning: Planning, targets: SurgeryRequest["targets"]): Promise<Draft> {
  const code = await planning.stack.code("editing");
  let change = await CodeChange.open(code);
  const addresses = targets.map(({ target }) => resolveTarget(planning.state, target));
  const subjects: Subject[] = [];
  const warnings: string[] = [];
  for (const [index, resource] of (await compareTargets(planning, code, addresses)).entries()) {
    const { chosen, skipped } = chooseDifferences(resource, targets[index]!.fields, (each) =>
      refusalOf(resource, each),
    );
    for (const difference of chosen) {
      change = await acceptField(planning, change, addresses[index]!, difference);
      const origin = difference.trace?.().origins[0];
      if (origin?.kind === "variable-default" && !code?.inputsComplete) {
        warnings.push(`This edits the default of ${origin.label}, which a pipeline may override.`);
      }
    }
    const { address = "", type, crn } = resource.result;
    const changes = chosen.map(({ field, declared, live }) => ({ field, from: declared, to: live }));
    subjects.push({ address, type, crn, action: "update", changes });
    warnings.push(...skipped);
  }
  const lines = subjects.flatMap(({ address, changes }) =>
    changes.map(({ field, from, to }) => `${address}: ${field} ${JSON.stringify(from)} -> ${JSON.stringify(to)}`),
  );
  return codeDraft(planning, code!, {
    change,
    title: titleOf("Accept", subjects),
    explanation: `These were changed outside Terraform. The code now says what the cloud has.\n\n${lines.join("\n")}`,
    subjects,
    warnings,
    shown: (evaluation) => subjects.flatMap((subject) => literalsOf(evaluation, subject)),
  });
}

function refusalOf({ read }: ComparedResource, difference: Difference): string | undefined {
  const { field, declaredUnknown, trace } = difference;
  const byHand = (why: string) => `${field} must be edited by hand: ${why.replace(/\.$/, "")}.`;
  if (difference.sensitive) return byHand("it is secret, and Suture never writes a secret into code");
  if (declaredUnknown || !trace)
    return byHand(`its declared value is unknown (${declaredUnknown ?? "there is no code"})`);
  const found = trace();
  const place = `${found.source.file}:${found.source.line}`;
  if (findField(read!.kind, field)?.field.reshaped) return byHand(`${place} does not spell it the way the cloud does`);
  if (editsFor(found, difference).length > 0) return undefined;
  const outside = found.origins.find(({ range }) => !range);
  return byHand(
    outside ? `it comes from ${outside.label}, which is set outside the repository` : `it is computed at ${place}`,
  );
}

/** The ways to make the code say the live value, likeliest first. */
function editsFor({ origins, insertion }: Trace, { live }: Difference): Edit[] {
  const [origin] = origins;
  const at = (range: Range, apply: Edit["apply"]): Edit => ({ file: range.file, apply });
  const adding = (range: Range, path: ValuePath) => at(range, (text) => addAttribute(text, range, path, live));
  if (insertion && live !== null) return [adding(insertion.range, insertion.path)];
  const range = origins.length === 1 ? origin?.range : undefined;
  if (range && origin?.moduleInput) return [adding(range, [origin.moduleInput])];
  if (!range || !origin?.verbatim) return [];
  const replacing = at(range, (text) => replaceLiteral(text, range, live));
  return live === null ? [at(range, (text) => removeAttribute(text, range)), replacing] : [replacing];
}

/** Edits one field, and proves the edit by evaluating and comparing again. Ranges move, so each field is traced afresh. */
async function acceptField(planning: Planning, change: CodeChange, address: InstanceAddress, wanted: Difference) {
  const differenceIn = async (trial: CodeChange) => {
    const [resource] = await compareTargets(planning, await trial.load(trial.after), [address]);
    const { status, reason } = resource!.result;
    if (status === "unchecked") throw new UserError(`${address} could not be checked: ${reason}`, "unavailable");
    const isCompared = status === "drift" || status === "in-sync";
    return isCompared ? resource!.differences.find(({ field }) => field === wanted.field) : wanted;
  };
  const difference = Object.keys(change.originals).length === 0 ? wanted : await differenceIn(change);
  // An earlier edit has settled this one too.
  if (!difference) return change;
  let why = "evaluating the edited code did not give the live value.";
  for (const { file, apply } of editsFor(difference.trace!(), wanted)) {
    const base = file in change.originals ? change : change.touching(file);
    if (base !== change && base.isUncommitted(file)) return acceptField(planning, base, address, wanted);
    try {
      const trial = base.writing(file, await apply(base.text(file)));
      if (!(await differenceIn(trial))) return trial;
    } catch (error) {
      if (!isUserError(error) || error.code === "unavailable") throw error;
      why = error.message;
    }
  }
  throw new UserError(`${wanted.field} of ${address} must be edited by hand: ${why}`, "conflict");
}

function literalsOf(evaluation: Evaluation, { address, changes }: Subject): Range[] {
  const resource = evaluation.resources.get(address);
  if (!resource) return [];
  return changes.flatMap(({ field }) => {
    const [name = "", ...rest] = field.split(".");
    const key = rest.join(".");
    const traces = key
      ? [
          resource.trace([name, key]),
          resource.trace([name, 0, key]),
          resource.provider?.trace(["default_tags", 0, name, key]),
        ]
      : [resource.trace([name])];
    return traces.flatMap((trace) => trace?.origins.flatMap(({ range }) => (range ? [range] : [])) ?? []);
  });
}
