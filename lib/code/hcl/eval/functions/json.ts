import { isUserError } from "../../../../base/user-error";
import { parseJson } from "../../syntax/parse-json";
import { evaluate } from "../expressions/expression";
import { emptyScope } from "../expressions/scope";
import { asText } from "../values/convert";
import { isMapping, isSequence, sortedKeys, type Value } from "../values/value";
import { decodes } from "./decoder";
import { computes, fail, type FunctionTable } from "./define";

/** Go also escapes what is unsafe in HTML. */
export function escapeHtml(json: string): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(/[<>&\u2028\u2029]/g, escape);
}

export function quoteJson(text: string): string {
  return escapeHtml(JSON.stringify(text));
}

export function encodeJson(value: Value): string {
  if (isSequence(value)) return `[${value.items.map(encodeJson).join()}]`;
  if (isMapping(value)) {
    return `{${sortedKeys(value)
      .map((key) => `${quoteJson(key)}:${encodeJson(value.entries.get(key)!)}`)
      .join()}}`;
  }
  return value.kind === "null" ? "null" : value.kind === "string" ? quoteJson(value.value) : asText(value);
}

export const jsonFunctions: FunctionTable = {
  jsonencode: computes(1, ([value]) => encodeJson(value)),
  jsondecode: decodes((file, host) => {
    try {
      return evaluate(parseJson({ ...file, isJson: true }), emptyScope(host));
    } catch (error) {
      if (isUserError(error) && error.code !== "limit") fail("the text is not valid JSON");
      throw error;
    }
  }),
};
