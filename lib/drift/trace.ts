/** Where in the code a difference lies. In a set or a document, that is the item that changed. */
import { isObject, type Json, type JsonObject } from "../base/json";
import { LIST_ELEMENTS, PRINCIPAL_ELEMENTS } from "../code/hcl/eval/data-sources/policy-json";
import type { DeclaredBody, DeclaredPolicy, DeclaredStatement, Trace, Trail, ValuePath } from "../code/hcl/types";
import { blocks } from "./attributes";
import { changedPath } from "./changed-path";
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

export function traceOf(difference: Difference): Trail | undefined {
  const whole = difference.trace?.();
  if (!whole?.nearest) return whole;
  // Which part of a secret changed is not shown.
  if (difference.sensitive) return whole.nearest();
  if (whole.policy) return policyTrail(whole, whole.policy, difference.live);
  return whole.nearest((written) => changedPath(written, ...sidesOf(difference, written)));
}

function sidesOf({ declared, live, added, removed }: Difference, written: Json): [before: Json, after: Json] {
  if (typeof declared !== "string") return added && removed ? [removed, added] : [declared, live];
  if (!isObject(written) || !written.Statement) return [parsed(declared), parsed(live)];
  const statements = blocks(written.Statement).map((json) => ({ json }));
  const {
    changed: [first],
    added: more,
  } = pairStatements(statements, live);
  return [{ Statement: first?.statement.json ?? null }, { Statement: first ? (first.live ?? null) : more }];
}

function parsed(text: Json): Json {
  try {
    return JSON.parse(String(text)) as Json;
  } catch {
    return null;
  }
}

function policyTrail(whole: Trace, { body, statements }: DeclaredPolicy, live: Json): Trail {
  const { changed } = pairStatements(statements, live);
  const parts = changed.flatMap(({ statement, live }) => partsOf(statement, live));
  if (parts.length === 0) parts.push(statementsOf(statements[0]?.body ?? body));

  // A remote module's document is no step of the trail.
  const document = whole.trail.findIndex(({ kind, label }) => kind === "block" && label.startsWith("data."));
  const outer = whole.trail.slice(0, document < 0 ? Number(whole.trail[0]!.kind === "attribute") : document + 1);
  const inner = parts[0]!.trail.filter(
    ({ range }) => !outer.some((step) => step.range?.file === range?.file && step.range?.start === range?.start),
  );
  const trail = [...outer, ...inner];
  return { source: trail[0]!.range!, origins: parts.flatMap(({ origins }) => origins), trail };
}

/** Where another statement would be written: in what a dynamic block goes through, or else in the document. */
function statementsOf(body: DeclaredBody): Trail {
  const listed = nearest(body, ["statement"]);
  return listed.origins.length > 0 ? listed : withOrigin(nearest(body, []));
}

function partsOf({ json, body, path, isBlock }: DeclaredStatement, live?: JsonObject): Trail[] {
  const elements = isBlock && live ? changedElements(json, live) : [];
  const written = elements.flatMap((element) => {
    const argument = [...path, STATEMENT_ARGUMENTS[element]!];
    const [before, after] = [json, live!].map((statement) => asArgument(element, statement[element]));
    if (body.get(argument).status === "unset") return [];
    return [nearest(body, argument, (value) => changedPath(value, before, after))];
  });
  return (written.length > 0 ? written : [nearest(body, path)]).map(withOrigin);
}

/** An element of a statement, in the shape of its argument. */
function asArgument(element: string, value: Json | undefined): Json | undefined {
  const entries = Object.entries(isObject(value) ? value : {});
  if (element in PRINCIPAL_ELEMENTS) return entries.map(([type, identifiers]) => ({ type, identifiers }));
  if (element !== "Condition") return value;
  return entries.flatMap(([test, keys]) =>
    Object.entries(isObject(keys) ? keys : {}).map(([variable, values]) => ({ test, variable, values })),
  );
}

function nearest(body: DeclaredBody, path: ValuePath, pick?: (written: Json) => ValuePath): Trail {
  const trace = body.trace(path);
  return trace.nearest?.(pick) ?? trace;
}

/** Where no literal is at fault, the block or attribute itself stands as the origin. */
function withOrigin({ source, origins, trail }: Trail): Trail {
  return origins.length > 0
    ? { source, origins, trail }
    : { source, origins: [{ ...trail[0]!, verbatim: false }], trail: trail.slice(0, 1) };
}
