import type { Knowledge } from "../../../report/types";
import type { Pass } from "./pass";
import { visitValues, type Unknown } from "./values/value";

/** How many of the configured values are known, and which root variables would raise that most. */
export function knowledgeOf(pass: Pass): Knowledge {
  const wanted = new Map<string, Knowledge["wanted"][number]>();
  let [known, total] = [0, 0];
  const miss = ({ wanted: names = [], reason }: Unknown) => {
    total++;
    for (const variable of names) {
      const own = pass.root.loaded.module.variables.has(variable) ? pass.root.variable(variable) : undefined;
      const entry = wanted.get(variable) ?? {
        variable,
        values: 0,
        reason: own?.kind === "unknown" ? own.reason : reason,
      };
      wanted.set(variable, { ...entry, values: entry.values + 1 });
    }
  };
  pass.undecided.forEach(miss);
  const resources = pass.possibleResources();
  for (const { value } of [...resources, ...new Set(resources.flatMap(({ provider }) => provider ?? []))]) {
    visitValues(value, [], (leaf) => {
      if (leaf.kind === "unknown") miss(leaf);
      else if ("value" in leaf) [known, total] = [known + 1, total + 1];
    });
  }
  return {
    known,
    total,
    wanted: [...wanted.values()].sort((a, b) => b.values - a.values || a.variable.localeCompare(b.variable)),
  };
}
