import type { Scope } from "../../report/types";
import type { StackCode } from "../../stack/types";
import type { State } from "../../terraform/state";
import { type Judged, statusOf } from "../judge";
import type { ScanOptions } from "../types";
import { type Question, settleCauses } from "./history";
import { markOf, type Memory, writeMemory } from "./memory";

interface Context extends Pick<ScanOptions, "signal" | "onProgress"> {
  code?: StackCode;
  memory: Memory;
  scope?: Scope;
}

/** Settles what only history and earlier scans can tell, and returns what to remember for the next scan. */
export async function explainDisputes(resources: Judged[], state: State, context: Context): Promise<() => string> {
  const { code, signal, memory: before } = context;
  const questions = resources.flatMap(({ result: { address = "" }, outcome }) =>
    (outcome?.disputes ?? []).map((dispute): Question => {
      const { field, declared } = dispute.difference;
      return {
        ...dispute,
        address,
        seenApplied: before.applied.has(markOf(address, field, dispute.declaredMark ?? declared)),
      };
    }),
  );
  // Inputs from outside the repository have no history, but a scan may have seen them ask for the state's value.
  for (const { address, seenApplied, difference } of questions) {
    if (!seenApplied && before.applied.has(markOf(address, difference.field, difference.state)))
      difference.cause = "unapplied";
  }
  const open = questions.filter(({ difference }) => difference.cause === "undetermined");
  if (code && open.length > 0) {
    context.onProgress?.("Reading the code's history");
    await settleCauses(open, { code, state, seenAt: before.commit, signal });
    const harmless = questions.filter(
      (question) => question.appliedByTerraform && question.difference.cause !== "unapplied",
    );
    drop(resources, new Set(harmless.map(({ difference }) => difference)));
  }

  const unproven = questions.filter(({ onlyIfMasked, difference }) => onlyIfMasked && difference.cause !== "masked");
  drop(resources, new Set(unproven.map(({ difference }) => difference)));
  for (const { address, difference } of unproven) {
    const { result } = resources.find((resource) => resource.result.address === address)!;
    result.compared = result.compared?.filter((field) => field !== difference.field);
  }
  // The code declared it until a commit that is not applied yet.
  for (const { difference } of questions) if (difference.cause === "unapplied") delete difference.stray;

  const commit = code?.configuration.tree.commit;
  // A new commit starts the memory again, which a scan of a part cannot do for the rest.
  if (context.scope && commit !== before.commit) return () => writeMemory(before, state.lineage);
  const watched = watchedValues(before, resources, state);
  return () =>
    writeMemory(
      { ...before, commit, applied: appliedMarks(before, commit, resources, questions), watched },
      state.lineage,
    );
}

/** What this scan did not read is kept for as long as the state has the resource. */
function watchedValues(before: Memory, resources: Judged[], state: State): Memory["watched"] {
  const inState = new Set<string>(state.instances.keys());
  const watched = Object.fromEntries(Object.entries(before.watched).filter(([address]) => inState.has(address)));
  for (const { result, outcome } of resources) if (outcome?.remembered) watched[result.address!] = outcome.remembered;
  return watched;
}

function appliedMarks(
  before: Memory,
  commit: string | undefined,
  resources: Judged[],
  questions: Question[],
): Set<string> {
  // While the code stays the same, what was applied stays applied, whatever this scan could read.
  const applied = new Set(commit === before.commit ? before.applied : []);
  for (const { result, outcome } of resources) {
    for (const { field, value, sensitive } of outcome?.applied ?? []) {
      if (!sensitive) applied.add(markOf(result.address!, field, value));
    }
  }
  for (const { address, difference, declaredMark } of questions) {
    const { field, declared, state, cause } = difference;
    const evidence = markOf(address, field, cause === "masked" ? (declaredMark ?? declared) : state);
    if (before.applied.has(evidence)) applied.add(evidence);
  }
  return applied;
}

function drop(resources: Judged[], dropped: Set<unknown>): void {
  for (const resource of resources) {
    if (!resource.differences.some((difference) => dropped.has(difference))) continue;
    resource.differences = resource.differences.filter((difference) => !dropped.has(difference));
    Object.assign(resource.result, statusOf(resource));
  }
}
