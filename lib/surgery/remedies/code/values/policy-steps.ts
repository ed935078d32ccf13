/** The steps that make an `aws_iam_policy_document` say what a live policy says. */
import { isDeepStrictEqual } from "node:util";
import { isObject, type Json, type JsonObject } from "../../../../base/json";
import { Blocks, type Arguments } from "../../../../code/hcl/edit/print";
import { LIST_ELEMENTS, PRINCIPAL_ELEMENTS } from "../../../../code/hcl/eval/data-sources/policy-json";
import type { DeclaredBody, DeclaredPolicy, DeclaredStatement, ValuePath } from "../../../../code/hcl/types";
import { items } from "../../../../drift/attributes";
import { pairStatements, sameStatement } from "../../../../drift/rules/policy";
import { changedElements, STATEMENT_ARGUMENTS } from "../../../../drift/trace";
import type { Failure } from "../proof/refusal";
import { withReferences } from "../write/live-value";
import type { References } from "../write/references";
import { stepOf, type Step as Possible } from "./step";

type Step = Possible | Failure;

const NESTED_BLOCKS = [...Object.values(PRINCIPAL_ELEMENTS), "condition"];

export function policySteps({ body, statements }: DeclaredPolicy, live: Json): Step[] {
  const { changed, added } = pairStatements(statements, live);
  const stray = [...added, ...changed.map((each) => each.live ?? {})]
    .flatMap((statement) => Object.keys(statement))
    .find((element) => !(element in STATEMENT_ARGUMENTS));
  if (stray) return [{ why: `a statement block has no argument for ${stray}` }];
  return [
    ...changed.flatMap(({ statement, live }) => statementSteps(statement, live)),
    ...added.map((statement) => adding(body, [], "statement", argumentsOf(statement))),
  ];
}

function statementSteps({ json, body, path, isBlock }: DeclaredStatement, live?: JsonObject): Step[] {
  if (!isBlock) return [{ why: `the statement comes from the JSON text that ${placeOf(body, path)} merges in` }];
  if (!live) return [removing(body, path)];
  return changedElements(json, live).flatMap((element): Step[] => {
    const name = STATEMENT_ARGUMENTS[element]!;
    if (NESTED_BLOCKS.includes(name)) return blockSteps(body, path, element, live);
    const wanted = argumentsOf(live)[name] ?? null;
    if (!(element in LIST_ELEMENTS)) return [stepOf(body, { path: [...path, name], value: wanted })];
    const own = listAt(body, [...path, name]);
    const list = withSpelling(own, own, items(wanted), (entry) => ({ [element]: entry }));
    return listSteps(body, [...path, name], list);
  });
}

/** Several blocks may share a principal's type, or a condition's test and variable. The first takes what is new. */
function blockSteps(body: DeclaredBody, statement: ValuePath, element: string, live: JsonObject): Step[] {
  const name = STATEMENT_ARGUMENTS[element]!;
  const listName = element === "Condition" ? "values" : "identifiers";
  const jsonOf = ({ type, test, variable }: JsonObject, entry: Json): JsonObject => ({
    [element]: test ? { [String(test)]: { [String(variable)]: entry } } : { [type === "*" ? "AWS" : `${type}`]: entry },
  });
  const isAlike = (a: JsonObject) => (b: JsonObject) => sameStatement(jsonOf(a, "x"), jsonOf(b, "x"));
  const own = listAt(body, [...statement, name]).filter(isObject);
  const wanted = items(argumentsOf(live)[name]).filter(isObject);

  const changes = own.flatMap((block, index): Step[] => {
    const alike = own.filter(isAlike(block));
    const [entries, all] = [items(block[listName]), alike.flatMap((other) => items(other[listName]))];
    const sought = items(wanted.find(isAlike(block))?.[listName]);
    const list = withSpelling(entries, alike[0] === block ? all : sought, sought, (entry) => jsonOf(block, entry));
    const path = [...statement, name, index];
    if (isDeepStrictEqual(list, entries)) return [];
    // A block of type "*" takes no other identifier.
    if (list.length === 0 || block.type === "*") return [removing(body, path)];
    return listSteps(body, [...path, listName], list);
  });
  const additions = wanted.filter((block) => !own.some((other) => other.type !== "*" && isAlike(block)(other)));
  const isCovered = (block: JsonObject) => own.some(isAlike(block)) && changes.length === 0;
  return [...changes, ...additions.filter((b) => !isCovered(b)).map((block) => adding(body, statement, name, block))];
}

/** The entries of `own` that are still wanted, as the code spells them, then the wanted ones that `present` lacks. */
function withSpelling(own: Json[], present: Json[], wanted: Json[], jsonOf: (entry: Json) => JsonObject): Json[] {
  const expanded = (entry: Json) => jsonOf(String(entry).replaceAll("&{", "${"));
  const isIn = (all: Json[], entry: Json) => all.some((other) => sameStatement(expanded(entry), expanded(other)));
  return [...own.filter((entry) => isIn(wanted, entry)), ...wanted.filter((entry) => !isIn(present, entry))];
}

/** `statement` is in the comparison's form, in which principals are a map and every entry is in a list. */
function argumentsOf(statement: JsonObject): JsonObject {
  const members = (value: Json) => Object.entries(isObject(value) ? value : {});
  const spelt = (entries: Json) => items(entries).map((entry) => String(entry).replaceAll("${", "&{"));
  const valueOf = (element: string, value: Json): Json => {
    if (element in LIST_ELEMENTS) return element.endsWith("Action") ? value : spelt(value);
    if (element in PRINCIPAL_ELEMENTS) return members(value).map(([type, all]) => ({ type, identifiers: spelt(all) }));
    if (element !== "Condition") return value;
    return members(value).flatMap(([test, variables]) =>
      members(variables).map(([variable, values]) => ({ test, variable, values: spelt(values) })),
    );
  };
  return Object.fromEntries(
    Object.entries(STATEMENT_ARGUMENTS)
      .filter(([element]) => element in statement)
      .map(([element, name]) => [name, valueOf(element, statement[element]!)]),
  );
}

/** Item by item, so that the others keep their references. */
function listSteps(body: DeclaredBody, path: ValuePath, wanted: Json[]): Step[] {
  const own = listAt(body, path);
  if (own.length === 0 || wanted.length === 0)
    return [stepOf(body, { path, value: wanted.length > 0 ? wanted : null })];
  return [
    ...wanted.flatMap((value) => (own.includes(value) ? [] : [stepOf(body, { path, value, adds: "item" })])),
    ...own.flatMap((entry, index) =>
      wanted.includes(entry) ? [] : [stepOf(body, { path: [...path, index], value: null })],
    ),
  ];
}

function adding(body: DeclaredBody, parent: ValuePath, name: string, value: JsonObject): Step {
  return stepOf(body, { path: [...parent, name], value, adds: "block" }, (references) => bodyOf(value, references));
}

function bodyOf(block: JsonObject, references?: References): Arguments {
  const spelt = ([name, value]: [string, Json]) =>
    NESTED_BLOCKS.includes(name)
      ? new Blocks(items(value).map((inner) => bodyOf(inner as JsonObject, references)))
      : withReferences(value, "", references);
  return Object.fromEntries(Object.entries(block).map((entry) => [entry[0], spelt(entry)]));
}

function removing(body: DeclaredBody, path: ValuePath): Step {
  return stepOf(body, { path, value: null });
}

function listAt(body: DeclaredBody, path: ValuePath): Json[] {
  const declared = body.get(path);
  return items(declared.status === "known" ? declared.value : null);
}

function placeOf(body: DeclaredBody, path: ValuePath): string {
  const { file, line } = body.trace(path).source;
  return `${file}:${line}`;
}
