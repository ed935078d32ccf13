/** Where in the code a difference lies. For a policy document, that is the statement that changed. */
import type { JsonObject } from "../base/json";
import { LIST_ELEMENTS, PRINCIPAL_ELEMENTS } from "../code/hcl/eval/data-sources/policy-json";
import type { DeclaredStatement, Trace } from "../code/hcl/types";
import type { Difference } from "./difference";
import { pairStatements, sameStatement } from "./rules/policy";

/** The argument of a `statement` block that gives each element of a statement. */
export const STATEMENT_ARGUMENTS: Record<string, string> = {
  Sid: "sid",
  Effect: "effect",
  ...LIST_ELEMENTS,
  ...PRINCIPAL_ELEMENTS,
  Condition: "condition",
};

export function changedElements(declared: JsonObject, live: JsonObject): string[] {
  return Object.keys(STATEMENT_ARGUMENTS).filter(
    (element) => !sameStatement({ [element]: declared[element] ?? null }, { [element]: live[element] ?? null }),
  );
}

export function traceOf(difference: Difference): Trace | undefined {
  const whole = difference.trace?.();
  // Every origin of a secret is hidden in the source text, so all of them are kept.
  if (!whole?.policy || difference.sensitive) return whole;
  const { changed } = pairStatements(whole.policy.statements, difference.live);
  const parts = changed.flatMap(({ statement, live }) => partsOf(statement, live));
  if (parts.length === 0) parts.push(atBlock(whole.policy.body.trace([])));

  const document = whole.trail.findIndex(({ kind, label }) => kind === "block" && label.startsWith("data."));
  const outer = whole.trail.slice(0, Math.max(document, 0) + 1);
  const inner = parts[0]!.trail.filter(
    ({ range }) => !outer.some((step) => step.range?.file === range?.file && step.range?.start === range?.start),
  );
  return { ...whole, origins: parts.flatMap(({ origins }) => origins), trail: [...outer, ...inner] };
}

function partsOf({ json, body, path, isBlock }: DeclaredStatement, live?: JsonObject): Trace[] {
  const statement = body.trace(path);
  if (!isBlock) return [statement];
  const written = (live ? changedElements(json, live) : [])
    .map((element) => [...path, STATEMENT_ARGUMENTS[element]!])
    .filter((argument) => body.get(argument).status !== "unset")
    .map((argument) => body.trace(argument));
  if (written.length === 0) return [atBlock(statement)];
  return written.map((trace) => (trace.origins.length > 0 ? trace : atBlock(trace)));
}

/** No literal is at fault, so the block or attribute itself stands as the origin. */
function atBlock({ source, trail }: Trace): Trace {
  return { source, origins: [{ ...trail[0]!, verbatim: false }], trail: trail.slice(0, 1) };
}
