/** The files that a piece of code may read, as far as its text alone tells. */
import { posix } from "node:path";
import { type Body, childrenOf, type Expression, staticString } from "../code/hcl/syntax/nodes";
import type { ParsedFile } from "../code/hcl/syntax/parse";

export interface FileCall {
  /** Matches the paths in the tree that the call may read. */
  pattern: RegExp;
  /** `fixed` names the very files. `open` says nothing of their names, as in `file(var.path)`. */
  kind: "fixed" | "computed" | "open";
  /** The folder that its path starts from is known. */
  isAnchored: boolean;
}

const FILE_FUNCTION = /^(file\w*|templatefile)$/;
const MAY_READ = /\b(file\w*|templatefile)\s*\(|path\.module|\b(source_dir|source_file|filename|source)"?\s*[=:]/;
/** Arguments that name a file or folder which a provider reads, such as a function's package. */
const FILE_ARGUMENTS = ["source_dir", "source_file", "filename", "source"];
/** A path into the module's own folder is there to be read, if only by a module that is not at hand. */
const OWN_PATH = /^\$\{path\.module\}\/[^\0]/;
/** Stands for a part of a path that only evaluation can tell. */
const HOLE = "\0";

const known = new WeakMap<ParsedFile, string[]>();

/** `folders` are where a relative path starts, and where `path.module` is. */
export function fileCallsIn(parsed: ParsedFile, folders: { root: string; module: string }): FileCall[] {
  if (!known.has(parsed)) known.set(parsed, MAY_READ.test(parsed.file.text) ? pathsIn(parsed, false) : []);
  return known.get(parsed)!.map((text) => {
    const own = text.replace(/^\$\{path\.module\}/, `${folders.module}/`);
    const path = own === text && !text.startsWith(HOLE) ? `${folders.root}/${text}` : own;
    const whole = posix.normalize(path.replace(/^\0(\/\.\.)+/, HOLE)).replace(/^\.\/|\/$/g, "");
    const pieces = whole.split(HOLE).map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    const isNamed = /[^\0/.]/.test(text.replace("${path.module}", ""));
    return {
      pattern: new RegExp(`^${pieces.join(".*")}($|/)`),
      kind: pieces.length === 1 ? "fixed" : isNamed ? "computed" : "open",
      isAnchored: isNamed && !text.startsWith(HOLE),
    };
  });
}

function pathsIn({ attributes, blocks }: Body, isResource: boolean): string[] {
  const named = isResource ? FILE_ARGUMENTS.flatMap((name) => attributes.get(name)?.value ?? []).map(textOf) : [];
  return [
    ...named.filter((text) => /[^\0/]/.test(text)),
    ...[...attributes.values()].flatMap(({ value }) => callsIn(value)),
    ...blocks.flatMap((block) => pathsIn(block, block.name === "resource" || block.name === "data")),
  ];
}

function callsIn(expression: Expression): string[] {
  const own = expression.type === "template" ? textOf(expression) : "";
  if (OWN_PATH.test(own) && !own.includes("..")) return [own];
  if (expression.type !== "call" || !FILE_FUNCTION.test(expression.name) || !expression.args[0])
    return childrenOf(expression).flatMap(callsIn);
  const [first, ...others] = expression.args;
  const inner = [...childrenOf(first), ...others].flatMap(callsIn);
  if (expression.name !== "fileset") return [textOf(first), ...inner];
  const glob = others
    .map(textOf)
    .join("")
    .replace(/\*\*\/|\{[^}]*\}|\[[^\]]*\]|[*?]+/g, HOLE);
  return [`${textOf(first)}/${glob}`, ...inner];
}

function textOf(expression: Expression): string {
  if (expression.type === "group") return textOf(expression.inner);
  if (expression.type === "template") return expression.parts.map(textOf).join("");
  if (expression.type === "attribute" && expression.target.type === "variable" && expression.target.name === "path")
    return expression.name === "module" ? "${path.module}" : ".";
  return staticString(expression) ?? HOLE;
}
