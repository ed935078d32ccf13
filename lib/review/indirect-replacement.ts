/** A review plans each resource alone, with the ids in the state, so it cannot see a replacement that a new id forces. */
import { declaredIn } from "../code/hcl/presence";
import type { Evaluation } from "../code/hcl/types";
import type { ComparedResource } from "../scan/types";
import type { StateInstance } from "../terraform/state";
import { editedArguments } from "./trusted-providers";

const NEVER_REPLACES = ["tags", "labels"];

/** Gives, for an instance, why an apply of the branch may replace it although its own plan does not. */
export function indirectReplacements(
  resources: ComparedResource[],
  { baseline, evaluation }: Record<"baseline" | "evaluation", Evaluation>,
): (instance: StateInstance) => string | undefined {
  function editsTo({ address }: StateInstance): { name: string; isUnknown: boolean }[] {
    const after = declaredIn(evaluation.find(address));
    const names = after ? editedArguments(declaredIn(baseline.find(address)), after) : [];
    return names
      .filter((name) => !NEVER_REPLACES.includes(name))
      .map((name) => ({ name, isUnknown: after!.get([name]).status === "unknown" }));
  }

  function mayGetNewId({ instance, result, differences }: ComparedResource): boolean {
    if (!instance) return false;
    const isReplaced = instance.tainted || differences.some(({ forcesReplacement }) => forcesReplacement);
    return isReplaced || result.status === "missing" || editsTo(instance).length > 0;
  }

  let changing: Set<string> | undefined;
  return (instance) => {
    const unknown = editsTo(instance).find(({ isUnknown }) => isUnknown);
    if (unknown) return `The branch gives its ${unknown.name} a value that is not known.`;
    if (instance.dependencies.length === 0) return undefined;
    changing ??= new Set(resources.filter(mayGetNewId).map((resource) => resource.instance!.block));
    // A state's dependencies are transitive.
    const source = instance.dependencies.find((block) => changing!.has(block));
    return source && `It depends on ${source}, which an apply changes.`;
  };
}
