import type { Evaluation, Range } from "../../../code/hcl/types";
import { createRedactor } from "../../../code/redact-source";
import type { SourceTree } from "../../../git/source-tree";
import { evaluateCode } from "../../../stack/evaluate";
import type { StackCode } from "../../../stack/types";
import type { Planning } from "../../plan/planning";
import type { Draft, Subject } from "../../plan/schema";
import type { CodeChange } from "./change";
import { excerptsOf, patchOf } from "./preview";
import { describeProof, type Proof } from "./proof/prove";
import { effectsElsewhere, instanceEffects } from "./shared-effects";

export interface Proposed extends Pick<Draft, "title" | "subjects" | "warnings"> {
  change: CodeChange;
  /** From `prove`. The preview says how far it went. */
  proof?: Proof;
  /** The commit message's body. */
  explanation: string;
  /** The literals that may be shown, in one version of the code. `other` is the version across the edit. */
  shown?(evaluation: Evaluation, other: Evaluation): Range[];
}

/** What accept and adopt have in common: a commit on a branch, what else it would change, and its redacted preview. */
export async function codeDraft({ id, stack, state }: Planning, code: StackCode, proposed: Proposed): Promise<Draft> {
  const { change, proof, title, subjects } = proposed;
  const before = await evaluateCode(await change.load(change.before), state);
  const after = await evaluateCode(await change.load(change.after), state);
  const effects = instanceEffects(before, after, state.instances.keys());
  // With its defaults trusted, the code lacks the instances that a pipeline's own inputs have added.
  const unseen = new Set<string>(
    [...state.instances.keys()].filter((address) => before.find(address).status === "absent"),
  );
  if (unseen.size > 0 && !code.inputsComplete) {
    const doubting = async (tree: SourceTree) =>
      evaluateCode({ ...(await change.load(tree)), inputsComplete: false }, state);
    const more = instanceEffects(await doubting(change.before), await doubting(change.after), unseen);
    effects.push(...more.filter(({ address }) => unseen.has(address)));
  }
  const here = effects.flatMap(({ address, fields }) => {
    if (proof?.imports.includes(address) || proof?.planned.includes(address)) return [];
    const subject = subjects.find((candidate) => candidate.address === address);
    const unasked = fields.filter((field) => !subject || !isAsked(subject, field));
    return subject && unasked.length === 0 ? [] : [{ stack: stack.name, address, fields: unasked }];
  });
  // Where a provider has planned an instance, it knows better than evaluation whether that changes.
  for (const { address, fields } of proof?.alsoChanges ?? [])
    if (!here.some((one) => one.address === address)) here.push({ stack: stack.name, address, fields });
  const [redactBefore, redactAfter] = [before, after].map((evaluation) =>
    createRedactor({ evaluation, shown: proposed.shown?.(evaluation, evaluation === before ? after : before) }),
  );
  const files = Object.keys(change.splices).map((file) => {
    const texts = { before: change.originals[file]!, after: change.text(file) };
    return {
      file,
      ...texts,
      shownBefore: redactBefore!(file, texts.before),
      shownAfter: redactAfter!(file, texts.after),
    };
  });
  const { push, changeRequest, existing } = await stack.branchTarget();
  const operation = change.operation(id, title, `${title}\n\n${proposed.explanation}`);
  if (existing) Object.assign(operation, { branch: existing.branch, extendsBranch: true });
  const uncommitted = files.filter(({ file }) => change.isUncommitted(file));
  const proved = proof && describeProof(proof);
  const requestName = changeRequest?.forge.kind === "gitlab" ? "merge request" : "pull request";
  return {
    title,
    subjects,
    operation,
    effects: [
      existing
        ? `Pushes one commit to the existing branch ${operation.branch}, only if it is still at ${operation.commit.slice(0, 7)}. That updates its request.`
        : `${push ? "Pushes" : "Makes"} one commit on the new branch ${operation.branch}, from ${operation.commit.slice(0, 7)} or a later commit that leaves the edited files alone.`,
      ...(changeRequest
        ? [`Opens a ${requestName} on ${changeRequest.forge.project} against ${changeRequest.base}.`]
        : []),
      "The cloud, the state and every other branch are not touched.",
      ...(proved?.effects ?? []),
    ],
    warnings: [
      ...proposed.warnings,
      ...(proved?.warnings ?? []),
      ...uncommitted.map(({ file }) => `Your uncommitted edits to ${file} stay out of the branch.`),
    ],
    shared: [...here, ...(await effectsElsewhere(stack, code, change))],
    excerpts: files.flatMap(excerptsOf),
    patch: patchOf(files),
    changeRequest: changeRequest && { project: changeRequest.forge.project, base: changeRequest.base },
  };
}

function isAsked({ changes }: Subject, field: string): boolean {
  return changes.some((change) => `${field}.`.startsWith(`${change.field}.`));
}
