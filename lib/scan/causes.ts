import { looksSecret, secretsOf } from "../secrets/mask";
import type { State } from "../terraform/state";
import { type Question, settleCauses } from "./history";
import { type Judged, statusOf } from "./judge";
import { markOf, readMemory, writeMemory } from "./memory";
import type { ComparedResource, ScanRequest } from "./types";

type Context = Pick<ScanRequest, "code" | "memory" | "signal" | "onProgress">;

/** Settles what only history and earlier scans can tell, and returns what to remember for the next scan. */
export async function explainDisputes(resources: Judged[], state: State, context: Context): Promise<() => string> {
  const { code, signal } = context;
  const before = readMemory(context.memory, state.lineage);
  const questions = resources.flatMap(({ result: { address = "" }, outcome }) =>
    (outcome?.disputes ?? []).map((dispute): Question => {
      const { field, declared } = dispute.difference;
      return { ...dispute, address, seenApplied: before.applied.has(markOf(address, field, declared)) };
    }),
  );
  if (code && questions.length > 0) {
    context.onProgress?.("Reading the code's history");
    await settleCauses(questions, { code, state, seenAt: before.commit, signal });
    const harmless = questions.filter(
      (question) => question.appliedByTerraform && question.difference.cause !== "unapplied",
    );
    drop(resources, new Set(harmless.map(({ difference }) => difference)));
  }

  return () => {
    const applied = new Set<string>();
    for (const {
      result: { address = "" },
      outcome,
    } of resources) {
      for (const { field, value, sensitive } of outcome?.applied ?? []) {
        if (!sensitive) applied.add(markOf(address, field, value));
      }
    }
    for (const { address, seenApplied, difference } of questions) {
      if (seenApplied && difference.cause === "masked")
        applied.add(markOf(address, difference.field, difference.declared));
    }
    const commit = code?.configuration.tree.commit;
    // A failed read forgets nothing, as long as the code is the same.
    const isPartial = commit === before.commit && resources.some(({ result }) => result.failed);
    return writeMemory(
      { commit, applied: isPartial ? new Set([...before.applied, ...applied]) : applied },
      state.lineage,
    );
  };
}

function drop(resources: Judged[], dropped: Set<unknown>): void {
  for (const resource of resources) {
    if (!resource.differences.some((difference) => dropped.has(difference))) continue;
    resource.differences = resource.differences.filter((difference) => !dropped.has(difference));
    Object.assign(resource.result, statusOf(resource.differences.length > 0, resource.result.unread));
  }
}

/** Adds to Terraform's and the code's own marks. `known` are secrets from beyond the state. */
export function markSecrets(resources: ComparedResource[], state: State | undefined, known: string[] = []): void {
  let secrets: string[] | undefined;
  for (const { result, differences, ignored } of resources) {
    for (const difference of [...differences, ...ignored]) {
      secrets ??= [...secretsOf(state), ...known];
      if (!difference.sensitive && looksSecret(result.type, difference, secrets)) difference.sensitive = true;
    }
  }
}
