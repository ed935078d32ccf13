/** `aws_iam_policy_document` calls no API: its answer is a function of its arguments, so Suture works it out. */
import { crc32 } from "node:zlib";
import { type Json, jsonAt, type JsonObject } from "../../../../base/json";
import type { DeclaredStatement } from "../../types";
import type { EvaluatedBody } from "../declared-body";
import { itemsOf } from "../values/access";
import { asMapping, asSequence, asText } from "../values/convert";
import { derived, documentOf, joinMarks, NO_MARKS, type Marks } from "../values/provenance";
import { deepMarks, EvaluationError, text, visitValues, type Mapping, type Value } from "../values/value";
import {
  conditionsJson,
  descending,
  LIST_ELEMENTS,
  parsePolicy,
  PRINCIPAL_ELEMENTS,
  principalsJson,
  printPolicy,
  statementJson,
  type Condition,
  type PolicyJson,
  type Principal,
} from "./policy-json";

export const POLICY_DOCUMENT = "aws_iam_policy_document";

const ARGUMENTS: Record<string, string> = { ...LIST_ELEMENTS, ...PRINCIPAL_ELEMENTS };

const OPTIONAL_ARGUMENTS = new Set([
  ...["version", "policy_id", "source_policy_documents", "override_policy_documents", "statement"],
  ...["sid", "effect", "condition", ...Object.values(ARGUMENTS)],
]);

interface Part extends Omit<PolicyJson, "Statement"> {
  statements: DeclaredStatement[];
}

/** Of a document's arguments, only two have defaults, so the removal of any other shows. */
export function isFilledInPolicy(name: string, stored: Json): boolean {
  const defaults: Record<string, Json> = { effect: "Allow", version: "2012-10-17" };
  return !OPTIONAL_ARGUMENTS.has(name) || defaults[name] === stored;
}

/** The computed attributes of a document whose arguments are all known. `stored` is its object in the state. */
export function policyAttributes(body: EvaluatedBody, stored: Json | undefined): [string, Value][] {
  const sources = documentsIn(body, "source_policy_documents");
  const own = ownPart(body);
  refuseRepeatedSids(sources.flatMap(({ statements }) => statements));
  refuseRepeatedSids(own.statements);
  const { statements, ...head } = [...sources, own, ...documentsIn(body, "override_policy_documents")].reduce(merge);
  const policy = { ...head, Statement: statements.map(({ json }) => json) };

  const earlier = String(jsonAt(stored, ["json"]) ?? "");
  const printed = printPolicy(policy, 2);
  // Before version 5, the provider wrote an empty Sid into each statement that had none.
  const isAsStored = earlier.replace(/^ +"Sid": "",\n/gm, "") === printed;
  const json = isAsStored ? earlier : printed;
  const { defaults } = isAsStored ? NO_MARKS : unconfirmedMarks(body.value, earlier);
  const from = derived([body.value], { sensitive: deepMarks(body.value).sensitive, defaults });
  const documented = { ...from, document: { body, statements } };
  return [
    ["json", text(json, documented)],
    ["minified_json", text(printPolicy(policy), documented)],
    ["id", text(String(crc32(json)), from)],
  ];
}

/** A root default whose text is in the state's document was in force there, so an edit elsewhere casts no doubt on it. */
function unconfirmedMarks(body: Mapping, earlier: string): Marks {
  let marks = NO_MARKS;
  visitValues(body, [], (value) => {
    const isConfirmed = value.kind === "string" && earlier.includes(JSON.stringify(value.value));
    if (!isConfirmed) marks = joinMarks(marks, value.from);
  });
  return marks;
}

/** A statement replaces the earlier one of its Sid, in that one's place. */
function merge(earlier: Part, later: Part): Part {
  const statements = [...earlier.statements];
  for (const statement of later.statements) {
    const { Sid } = statement.json;
    const at = Sid ? statements.findIndex(({ json }) => json.Sid === Sid) : -1;
    statements[at < 0 ? statements.length : at] = statement;
  }
  return { Version: [earlier.Version ?? "", later.Version ?? ""].sort()[1], Id: later.Id || earlier.Id, statements };
}

function refuseRepeatedSids(statements: DeclaredStatement[]): void {
  const sids = statements.flatMap(({ json }) => json.Sid ?? []);
  if (new Set(sids).size < sids.length) throw new EvaluationError("two statements have the same Sid");
}

function documentsIn(body: EvaluatedBody, name: string): Part[] {
  return listIn(body.value, name).flatMap((item, index) => {
    if (item.kind === "null" || asText(item) === "") return [];
    const { Statement, ...head } = parsePolicy(asText(item));
    const inner = documentOf(item)?.statements;
    const statements = Statement.map((json, at) => ({
      ...(inner?.[at] ?? { body, path: [name, index], isBlock: false }),
      json,
    }));
    return [{ ...head, statements }];
  });
}

function ownPart(body: EvaluatedBody): Part {
  const Version = textIn(body.value, "version") || "2012-10-17";
  const expand = (entry: string): string => {
    if (Version === "2008-10-17" && entry.includes("&{")) throw new EvaluationError("&{ needs version 2012-10-17");
    return entry.replaceAll("&{", "${");
  };
  const statements = blocksIn(body.value, "statement").map((block, index) => ({
    json: statementOf(block, expand),
    body,
    path: ["statement", index],
    isBlock: true,
  }));
  return { Version, Id: textIn(body.value, "policy_id"), statements };
}

function statementOf(block: Mapping, expand: (entry: string) => string): JsonObject {
  const loneOrList = (entries: string[], change = expand) =>
    entries.length === 1 ? change(entries[0]!) : descending(entries).map(change);
  return statementJson(textIn(block, "sid"), textIn(block, "effect") || "Allow", (element) => {
    if (element === "Condition") {
      const conditions = blocksIn(block, "condition").map((inner): [string, Condition] => {
        const [test, variable, values] = [textIn(inner, "test"), textIn(inner, "variable"), textsIn(inner, "values")];
        const key = `test:${test};values:(${values.map((value) => `${value};`).join("")});variable:${variable};`;
        return [key, [test, variable, values.map(expand)]];
      });
      return conditionsJson(inSetOrder(conditions));
    }
    const name = ARGUMENTS[element]!;
    if (element in LIST_ELEMENTS) {
      const entries = [...new Set(textsIn(block, name))];
      return entries.length > 0 ? loneOrList(entries, element.endsWith("Action") ? String : expand) : undefined;
    }
    const principals = blocksIn(block, name).map((inner): [string, Principal] => {
      const [type, names] = [textIn(inner, "type"), [...new Set(textsIn(inner, "identifiers"))]];
      const listed = inSetOrder(names.map((each) => [`${each};`, `${each};`])).join("");
      return [`identifiers:{${listed}};type:${type};`, [type, loneOrList(names)]];
    });
    return principalsJson(inSetOrder(principals));
  });
}

/** The provider's SDK orders a set by the decimal text of each member's checksum, taken over the given key. */
function inSetOrder<T>(members: [key: string, member: T][]): T[] {
  const byChecksum = new Map(members.map(([key, member]) => [String(crc32(key)), member]));
  return [...byChecksum.keys()].sort().map((checksum) => byChecksum.get(checksum)!);
}

function listIn(block: Mapping, name: string): Value[] {
  const value = block.entries.get(name);
  return !value || value.kind === "null" ? [] : itemsOf(asSequence(value));
}

/** In JSON syntax a lone block is a bare object. */
function blocksIn(block: Mapping, name: string): Mapping[] {
  const value = block.entries.get(name);
  return value?.kind === "object" ? [value] : listIn(block, name).map(asMapping);
}

function textsIn(block: Mapping, name: string): string[] {
  return listIn(block, name).map(asText);
}

function textIn(block: Mapping, name: string): string {
  const value = block.entries.get(name);
  return !value || value.kind === "null" ? "" : asText(value);
}
