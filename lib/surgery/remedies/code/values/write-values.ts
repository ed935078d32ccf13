/** Writes the live values of one resource's chosen fields. */
import type { Rewrite } from "../../../../code/hcl/rewrite";
import type { Difference } from "../../../../drift/difference";
import type { ComparedResource } from "../../../../scan/types";
import type { StackCode } from "../../../../stack/types";
import { secretsOf } from "../../../../terraform/state-secrets";
import type { Planning } from "../../../plan/planning";
import type { CodeChange } from "../change";
import { withProviderOf } from "../proof/provider-checks";
import type { Failure } from "../proof/refusal";
import { goalsFor, unsetGoal } from "./goals";
import { reach, versionOf } from "./search";

export interface Written {
  change: CodeChange;
  warnings: string[];
  /** By field: the first step towards it that could not be taken. */
  stuck: Map<string, Failure>;
  /** The fields for which something was written, or nothing was left to write. */
  moved: Set<string>;
}

/** `conflicting` are arguments that must go. Nothing is proved here. */
export async function writeValues(
  planning: Planning,
  code: StackCode,
  change: CodeChange,
  resource: ComparedResource,
  chosen: Difference[],
  conflicting: Iterable<string> = [],
): Promise<Written> {
  const instance = resource.instance!;
  let version = await versionOf(planning, change);
  const patched = { planning, code, evaluation: version.evaluation };
  const schema =
    resource.plan?.own && (await withProviderOf(patched, instance, ({ provider }) => provider.schema(instance.type)));
  const [stuck, moved] = [new Map<string, Failure>(), new Set<string>()];
  for (const goal of [
    ...goalsFor(resource, chosen, secretsOf(planning.state), schema),
    ...[...conflicting].map(unsetGoal),
  ]) {
    const outcome = await reach({ planning, code, instance }, version, goal);
    for (const field of goal.fields) {
      if (outcome.stuck && !stuck.has(field)) stuck.set(field, outcome.stuck);
      if (!outcome.stuck || outcome.version.made.length > version.made.length) moved.add(field);
    }
    version = outcome.version;
  }
  return { change: version.change, warnings: version.made.flatMap((one) => warningsOf(one, code)), stuck, moved };
}

function warningsOf({ defaultOf, overrides, argument }: Rewrite, { inputsComplete }: StackCode): string[] {
  return [
    ...(defaultOf && !inputsComplete ? [`This edits the default of ${defaultOf}, which a pipeline may override.`] : []),
    ...(overrides ? [`This ${argument} no longer follows ${overrides}, which others use too.`] : []),
  ];
}
