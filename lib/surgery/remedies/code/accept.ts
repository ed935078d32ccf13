import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../../base/user-error";
import type { DeclaredBody, Evaluation, Range, ValuePath } from "../../../code/hcl/types";
import type { StackCode } from "../../../stack/types";
import { compareTargets, resolveTarget, titleOf, type Planning } from "../../plan/planning";
import type { Draft, Subject, SurgeryRequest } from "../../plan/schema";
import { Acceptance } from "./acceptance";
import { CodeChange } from "./change";
import { codeDraft } from "./draft";
import { prove, type Proof } from "./proof/prove";
import { byHand } from "./proof/refusal";

export async function draftAccept(planning: Planning, targets: SurgeryRequest["targets"]): Promise<Draft> {
  const code = await planning.stack.code("editing");
  const opened = await CodeChange.open(code);
  const addresses = targets.map(({ target }) => resolveTarget(planning.state, target));
  const resources = await compareTargets(planning, code, addresses);
  const all = resources.map((resource, at) => new Acceptance(addresses[at]!, resource, targets[at]!.fields));
  const { change, proof } = await provedChange(planning, code!, opened, all);

  const subjects = all.map((one) => one.subject());
  const handEdits = all.flatMap((one) => one.handEdits());
  const lines = subjects.flatMap(({ address, changes }) =>
    changes.map(({ field, from, to }) => `${address}: ${field} ${JSON.stringify(from)} -> ${JSON.stringify(to)}`),
  );
  const left =
    handEdits.length > 0 ? `\n\nThese still differ, and must be edited by hand:\n${handEdits.join("\n")}` : "";
  const draft = await codeDraft(planning, code!, {
    change,
    proof,
    title: titleOf("Accept", subjects),
    explanation: `These were changed outside Terraform. The code now says what the cloud has.\n\n${lines.join("\n")}${left}`,
    subjects,
    warnings: [...new Set(all.flatMap((one) => one.warnings()))],
    shown: (evaluation, other) => subjects.flatMap((subject) => literalsOf(evaluation, other, subject)),
  });
  return { ...draft, handEdits };
}

/** Each failed proof teaches one resource something, or costs it a field, and then all is written again. */
async function provedChange(
  planning: Planning,
  code: StackCode,
  opened: CodeChange,
  all: Acceptance[],
): Promise<{ change: CodeChange; proof: Proof }> {
  for (;;) {
    let change = opened;
    for (const one of all) change = await one.write(planning, code, change);
    const proof = await prove(
      planning,
      change,
      all.flatMap((one) => one.settled()),
      { mayBeShared: true },
    );
    const failure = "why" in proof ? proof : all.map((one) => one.spoiledBy(proof)).find(Boolean);
    if (!failure) return { change, proof: proof as Proof };
    const culprit = all.length === 1 ? all[0] : all.find(({ address }) => address === failure.address);
    if (!culprit) throw new UserError(`This remedy does not fit. ${byHand("The code", failure)}`, "conflict");
    culprit.learnFrom(failure);
  }
}

function literalsOf(evaluation: Evaluation, other: Evaluation, { address, changes }: Subject): Range[] {
  const resource = evaluation.resources.get(address);
  if (!resource) return [];
  // Every item of a list has the field's name, and one that was not edited may be a secret.
  const isEdited = (path: ValuePath) => !isDeepStrictEqual(resource.get(path), other.resources.get(address)?.get(path));
  return changes.flatMap(({ field, sensitive }) => {
    if (sensitive) return [];
    const [name = "", ...rest] = field.split(".");
    const traces = pathsNamed(resource, field)
      .filter(isEdited)
      .map((path) => resource.trace(path));
    if (rest.length > 0 && resource.provider)
      traces.push(resource.provider.trace(["default_tags", 0, name, rest.join(".")]));
    return traces.flatMap(({ origins }) => origins.flatMap(({ range }) => range ?? []));
  });
}

/** A field's name leaves out indexes, and a key may have dots of its own. */
function pathsNamed(body: DeclaredBody, field: string, path: ValuePath = []): ValuePath[] {
  return body.keys(path).keys.flatMap((key) => {
    if (key === field) return [[...path, key]];
    if (typeof key === "number") return pathsNamed(body, field, [...path, key]);
    return field.startsWith(`${key}.`) ? pathsNamed(body, field.slice(`${key}.`.length), [...path, key]) : [];
  });
}
