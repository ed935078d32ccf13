/** `.suture.yml`: a repository's own settings, for the stacks in and below its folder. */
import { posix } from "node:path";
import { type Document, isNode, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { messageOf, UserError } from "../base/user-error";
import type { SourceTree } from "../git/source-tree";

const MAX_CHARACTERS = 256 * 1024;
const MAX_ALIASES = 50;

/** Every such file from the repository's root down to the stack's folder. */
export function settingsFiles(tree: SourceTree, dir: string): string[] {
  const steps = dir === "." ? [] : dir.split("/");
  const folders = [".", ...steps.map((_, index) => steps.slice(0, index + 1).join("/"))];
  return folders
    .flatMap((folder) => [posix.join(folder, ".suture.yml"), posix.join(folder, ".suture.yaml")])
    .filter((file) => tree.realPath(file));
}

export interface Settings<Value> {
  value: Value;
  lineOf(path: PropertyKey[]): number;
}

/** `keys` tells whoever misspells a key which ones there are. */
export function parseSettings<Value>(
  file: string,
  text: string,
  schema: z.ZodType<Value>,
  keys: string,
): Settings<Value> {
  if (text.length > MAX_CHARACTERS) throw new UserError(`${file} is larger than the limit of 256 KB.`, "limit");
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const lineOf = (path: PropertyKey[]): number => lineCounter.linePos(offsetOf(document, path)).line;
  const [broken] = document.errors;
  if (broken) throw new UserError(`${file}:${lineCounter.linePos(broken.pos[0]).line}: ${broken.message}.`);
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    throw new UserError(`${file}:1: ${messageOf(error)}.`, "invalid", { cause: error });
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return { value: parsed.data, lineOf };
  // A misspelt key also leaves the right one missing, which says less.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  const isUnknownKey = issue.code === "unrecognized_keys";
  const line = lineOf(isUnknownKey ? [...issue.path, issue.keys[0]!] : issue.path);
  const advice = isUnknownKey ? `. The keys are ${keys}.` : "";
  throw new UserError(`${file}:${line}: ${issue.path.join(".") || "top level"}: ${issue.message}${advice}`);
}

/** A key that is missing is placed at what should hold it. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  const node = document.getIn(path, true);
  if (isNode(node) && node.range) return node.range[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0;
}
