import { blocksNamed, rangeOf } from "../syntax/nodes";
import type { Range } from "../types";
import { attempt } from "./expressions/expression";
import type { Pass } from "./pass";
import { homeFor } from "./resource";
import { EvaluationError, nothing } from "./values/value";

export function brokenRulesOf({ modules }: Pass): { variable: string; at: Range }[] {
  return modules.flatMap((instance) =>
    [...instance.loaded.module.variables].flatMap(([name, variable]) =>
      blocksNamed(variable, "validation").flatMap((rule) => {
        const condition = rule.attributes.get("condition")?.value;
        const verdict = instance.host.run.guard(name, rule, () => {
          const value = condition && attempt(condition, instance);
          return !value || value instanceof EvaluationError ? nothing() : value;
        });
        if (verdict.kind !== "bool" || verdict.value) return [];
        const { node } = homeFor(instance, rule, { kind: "block", label: "validation" });
        return [{ variable: instance.qualify(`var.${name}`), at: rangeOf(node) }];
      }),
    ),
  );
}
