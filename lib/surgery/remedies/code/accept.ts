import { UserError, isUserError } from "../../../base/user-error";
import { parentOfType } from "../../../clouds";
import type { Evaluation, Range } from "../../../code/hcl/types";
import type { Difference } from "../../../drift/difference";
import type { ComparedResource } from "../../../scan/types";
import type { InstanceAddress } from "../../../terraform/address";
import { chooseDifferences, compareTargets, resolveTarget, titleOf, type Planning } from "../../plan/planning";
import type { Draft, Subject, SurgeryRequest } from "../../plan/schema";
import { editsFor, partsApart, type Drifted } from "./accept-edits";
import { CodeChange } from "./change";
import { codeDraft } from "./draft";
import { declareStray } from "./parts/declare";
import { strayOf } from "./parts/style";
import { prove } from "./proof/prove";
import { byHand as byHandAt } from "./proof/refusal";
import type { Edit, Refusal } from "./literal-edits";

export async function draftAccept(planning: Planning, targets: SurgeryRequest["targets"]): Promise<Draft> {
  const code = await planning.stack.code("editing");
  let change = await CodeChange.open(code);
  const addresses = targets.map(({ target }) => resolveTarget(planning.state, target));
  const subjects: Subject[] = [];
  const warnings: string[] = [];
  for (const [index, resource] of (await compareTargets(planning, code, addresses)).entries()) {
    const { fields } = targets[index]!;
    const failures = new Map<Difference, string>();
    const choose = () => chooseDifferences(resource, fields, (each) => failures.get(each) ?? refusalOf(resource, each));
    for (const difference of choose().chosen) {
      const stray = strayOf(resource, difference);
      if (stray) {
        const declared = await declareStray(planning, code!, change, stray);
        if ("why" in declared) failures.set(difference, byHandAt(difference.field, declared));
        else {
          change = declared.change;
          warnings.push(...declared.warnings);
        }
        continue;
      }
      const outcome = await acceptField(planning, change, addresses[index]!, { resource, difference });
      if ("why" in outcome) {
        failures.set(difference, byHand(difference, outcome.why));
        continue;
      }
      change = outcome.change;
      for (const { defaultOf } of outcome.made) {
        if (defaultOf && !code?.inputsComplete)
          warnings.push(`This edits the default of ${defaultOf}, which a pipeline may override.`);
      }
    }
    const { chosen, skipped } = choose();
    const { address = "", type, crn } = resource.result;
    const changes = chosen.map(({ field, declared, live }) => ({ field, from: declared, to: live }));
    subjects.push({ address, type, crn, action: "update", changes });
    warnings.push(...skipped);
  }
  const settled = subjects.flatMap(({ changes }, at) =>
    changes.map(({ field }) => ({ address: addresses[at]!, field })),
  );
  const proof = await prove(planning, change, settled, { mayBeShared: true });
  if ("why" in proof) throw new UserError(`This remedy does not fit. ${byHandAt("It", proof)}`, "conflict");
  const lines = subjects.flatMap(({ address, changes }) =>
    changes.map(({ field, from, to }) => `${address}: ${field} ${JSON.stringify(from)} -> ${JSON.stringify(to)}`),
  );
  return codeDraft(planning, code!, {
    change,
    proof,
    title: titleOf("Accept", subjects),
    explanation: `These were changed outside Terraform. The code now says what the cloud has.\n\n${lines.join("\n")}`,
    subjects,
    warnings: [...new Set(warnings)],
    shown: (evaluation) => subjects.flatMap((subject) => literalsOf(evaluation, subject)),
  });
}

function byHand({ field }: Difference, why: string): string {
  return `${field} must be edited by hand: ${why.replace(/\.$/, "")}.`;
}

function refusalOf(resource: ComparedResource, difference: Difference): string | undefined {
  const { declaredUnknown, trace } = difference;
  if (strayOf(resource, difference)) return undefined;
  const { watched } = parentOfType(resource.result.type) ?? {};
  if (watched?.name === difference.field) return byHand(difference, watched.instead);
  if (difference.sensitive) return byHand(difference, "it is secret, and Suture never writes a secret into code");
  if (declaredUnknown || !trace)
    return byHand(difference, `its declared value is unknown (${declaredUnknown ?? "there is no code"})`);
  const edits = editsFor({ resource, difference });
  return Array.isArray(edits) ? undefined : byHand(difference, edits.why);
}

/** Edits one field, and proves the edit by evaluating and comparing again. Ranges move, so each edit is traced afresh. */
async function acceptField(
  planning: Planning,
  change: CodeChange,
  address: InstanceAddress,
  wanted: Drifted,
  made: Edit[] = [],
): Promise<{ change: CodeChange; made: Edit[] } | Refusal> {
  const driftIn = async (trial: CodeChange): Promise<Drifted | undefined> => {
    const resource = (await compareTargets(planning, await trial.load(trial.after), [address]))[0]!;
    const { status, reason } = resource.result;
    if (status === "unchecked") throw new UserError(`${address} could not be checked: ${reason}`, "unavailable");
    if (status !== "drift" && status !== "in-sync") return wanted;
    const difference = resource.differences.find(({ field }) => field === wanted.difference.field);
    return difference && { resource, difference: { ...difference, live: wanted.difference.live } };
  };
  const drifted = Object.keys(change.originals).length === 0 ? wanted : await driftIn(change);
  // An earlier edit has settled this one too.
  if (!drifted) return { change, made };
  const edits = editsFor(drifted);
  if (!Array.isArray(edits)) return edits;
  let why = "evaluating the edited code did not give the live value.";
  for (const edit of edits) {
    const { file, apply, isPartial } = edit;
    try {
      const base = file in change.originals ? change : change.touching(file);
      if (base !== change && base.isUncommitted(file)) return await acceptField(planning, base, address, wanted, made);
      const trial = base.writing(file, await apply(base.text(file)));
      const left = await driftIn(trial);
      if (!left) return { change: trial, made: [...made, edit] };
      if (isPartial && partsApart(left) < partsApart(drifted))
        return await acceptField(planning, trial, address, wanted, [...made, edit]);
    } catch (error) {
      if (!isUserError(error) || error.code === "unavailable") throw error;
      why = error.message;
    }
  }
  return { why };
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
