/** A policy's JSON as the AWS provider reads and writes it. The order of keys and of lists is the provider's. */
import { isObject, type Json, type JsonObject } from "../../../../base/json";
import { getOrAdd } from "../../../../base/maps";
import { escapeHtml } from "../functions/json";
import { compareText, EvaluationError, Undecidable } from "../values/value";

export interface PolicyJson {
  Version?: string;
  Id?: string;
  Statement: JsonObject[];
}

/** A lone identifier is written bare, unless another of its type joins it. */
export type Principal = [type: string, identifiers: string | string[]];
export type Condition = [test: string, variable: string, values: string[]];

export const LIST_ELEMENTS = {
  Action: "actions",
  NotAction: "not_actions",
  Resource: "resources",
  NotResource: "not_resources",
} as const;
export const PRINCIPAL_ELEMENTS = { Principal: "principals", NotPrincipal: "not_principals" } as const;

export function descending(texts: string[]): string[] {
  return texts.toSorted((a, b) => compareText(b, a));
}

export function principalsJson(principals: Principal[]): Json | undefined {
  const [first] = principals;
  if (!first) return undefined;
  if (principals.length === 1 && first[0] === "*" && String(first[1]) === "*") return "*";
  const byType = new Map<string, string | string[]>();
  for (const [type, given] of principals) {
    const identifiers = Array.isArray(given) ? descending(given) : given;
    byType.set(type, byType.has(type) ? [byType.get(type)!, identifiers].flat() : identifiers);
  }
  return sortedObject(byType);
}

export function conditionsJson(conditions: Condition[]): Json | undefined {
  const byTest = new Map<string, Map<string, string[]>>();
  for (const [test, variable, values] of conditions) {
    const variables = getOrAdd(byTest, test, () => new Map());
    variables.set(variable, [...(variables.get(variable) ?? []), ...values]);
  }
  const variablesJson = (variables: Map<string, string[]>) =>
    sortedObject([...variables].map(([name, values]) => [name, values.length === 1 ? values[0]! : values]));
  return byTest.size > 0 ? sortedObject([...byTest].map(([test, all]) => [test, variablesJson(all)])) : undefined;
}

/** `elementOf` gives each element but `Sid` and `Effect`, or undefined to leave it out. */
export function statementJson(sid: string, effect: string, elementOf: (name: string) => Json | undefined): JsonObject {
  const names = [...Object.keys(LIST_ELEMENTS), ...Object.keys(PRINCIPAL_ELEMENTS), "Condition"];
  const entries = [["Sid", sid || null], ["Effect", effect || null], ...names.map((name) => [name, elementOf(name)])];
  return Object.fromEntries(entries.filter(([, value]) => value != null));
}

export function printPolicy({ Version, Id, Statement }: PolicyJson, indent?: number): string {
  const document = {
    Version: Version || undefined,
    Id: Id || undefined,
    Statement: Statement.length > 0 ? Statement : undefined,
  };
  return escapeHtml(JSON.stringify(document, null, indent));
}

/** Keys are matched in any case, and those that the provider does not know are dropped. */
export function parsePolicy(text: string): PolicyJson {
  const document = objectOf(parseJson(text));
  const statements = [member(document, "Statement") ?? []].flat().map((item) => {
    const statement = objectOf(item);
    return statementJson(textOf(member(statement, "Sid")), textOf(member(statement, "Effect")), (name) => {
      const value = member(statement, name);
      if (value == null || name in LIST_ELEMENTS) return value;
      return name === "Condition" ? conditionsJson(readConditions(value)) : principalsJson(readPrincipals(value));
    });
  });
  return { Version: textOf(member(document, "Version")), Id: textOf(member(document, "Id")), Statement: statements };
}

function readPrincipals(value: Json): Principal[] {
  if (typeof value === "string") return [["*", "*"]];
  return Object.entries(objectOf(value)).map(([type, names]) => [
    type,
    Array.isArray(names) ? names.map(textOf) : textOf(names),
  ]);
}

function readConditions(value: Json): Condition[] {
  return Object.entries(objectOf(value)).flatMap(([test, variables]) =>
    Object.entries(objectOf(variables)).map(([variable, values]): Condition => {
      return [test, variable, typeof values === "boolean" ? [String(values)] : [values].flat().map(textOf)];
    }),
  );
}

function parseJson(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (cause) {
    throw new EvaluationError("a source or override document is not valid JSON", { cause });
  }
}

function member(object: JsonObject, name: string): Json | undefined {
  return Object.entries(object).findLast(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

function objectOf(value: Json): JsonObject {
  return isObject(value) ? value : unusual();
}

function textOf(value: Json | undefined): string {
  return value === undefined ? "" : typeof value === "string" ? value : unusual();
}

/** Such as a number in a condition, which versions of the provider drop, keep or refuse. */
function unusual(): never {
  throw new Undecidable("a source or override document holds a value of an unusual type");
}

function sortedObject(entries: Iterable<[string, Json]>): JsonObject {
  return Object.fromEntries([...entries].sort(([a], [b]) => compareText(a, b)));
}
