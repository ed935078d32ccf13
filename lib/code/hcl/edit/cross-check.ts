/** Checks an edit with HashiCorp's own parser, compiled to JavaScript, so that ours is not the only judge. */
import { isDeepStrictEqual } from "node:util";
import { stripBom } from "../../../base/text";
import { UserError } from "../../../base/user-error";

type Parse = (text: string) => [unknown, unknown];

let loading: Promise<Parse> | undefined;

async function load(): Promise<Parse> {
  // Loading it changes these two for the whole process.
  const { stackTraceLimit } = Error;
  const hadRequire = "require" in globalThis;
  const library = await import("hcl2-parser");
  Error.stackTraceLimit = stackTraceLimit;
  if (!hadRequire) Reflect.deleteProperty(globalThis, "require");
  return (library.default ?? library).parseToObject as Parse;
}

/** Undefined for text that it rejects. */
export async function readIndependently(text: string, isJson = false): Promise<unknown> {
  const bare = stripBom(text);
  if (isJson) return JSON.parse(bare);
  const parse = await (loading ??= load());
  // It predates `provider::aws::arn_parse()`.
  const [value, error] = parse(`${bare.replace(/(?<=\w)::(?=\w)/g, "__")}\n`);
  return error ? undefined : (value ?? undefined);
}

/** Throws unless the two texts differ only at, or under, the entry that `names` leads to. */
export async function checkConfined(before: string, after: string, names: string[], isJson: boolean): Promise<void> {
  const [old, edited] = [await readIndependently(before, isJson), await readIndependently(after, isJson)];
  const isAimed = (path: string[]) =>
    path.every((name, at) => at >= names.length || name === names[at] || name.includes("${"));
  if (old === undefined || edited === undefined || !changedPaths(old, edited, []).every(isAimed)) {
    throw new UserError("The edit could not be verified, so it was not made.");
  }
}

function changedPaths(a: unknown, b: unknown, path: string[]): string[][] {
  if (isDeepStrictEqual(a, b)) return [];
  if (!a || !b || typeof a !== "object" || typeof b !== "object" || Array.isArray(a) !== Array.isArray(b))
    return [path];
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].flatMap((key) =>
    changedPaths(Reflect.get(a, key), Reflect.get(b, key), Array.isArray(a) ? path : [...path, key]),
  );
}
