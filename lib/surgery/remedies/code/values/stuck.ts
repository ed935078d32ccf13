/** Says why a step could not be taken, with the line and what a person would write there. */
import { printBlock, printName, printValue } from "../../../../code/hcl/edit/print";
import { isJson } from "../../../../code/hcl/edit/splice";
import type { DeclaredBody, Trace, ValuePath } from "../../../../code/hcl/types";
import type { Failure } from "../proof/refusal";
import { written } from "../write/live-value";
import type { References } from "../write/references";
import type { Step } from "./step";

/** `error` is that of the first edit that could not be made. */
export function stuckAt({ options, blockBody }: Step, references: References | undefined, error?: string): Failure {
  const { body, wish } = options.at(-1)!;
  const { path, value, adds } = wish;
  const trace = body.trace(path);
  const name = path.findLast((step) => typeof step === "string")!;
  const isItem = typeof path.at(-1) === "number";
  const why = error ?? reasonFor(trace, name, isInRemoteModule(body));
  if (value === null)
    return { why: `${why}. The cloud no longer has ${isItem ? `one item of ${name}` : name}`, at: trace.source };

  const printed = printValue(written(value, name, references));
  const write =
    adds === "block" && blockBody
      ? printBlock(name, [], blockBody(references))
      : `${printName(name)} = ${adds ? `[..., ${printed}]` : printed}`;
  return { why, ...hintAt(body, path, write) };
}

/**
 * `write` sets the last name of `path`. It is kept only where that name has a line of its own, or belongs straight in
 * a block that exists. Beside `manifest = yamldecode(…)`, `replicas = 3` would be wrong.
 */
export function hintAt(body: DeclaredBody, path: ValuePath, write: string): Omit<Failure, "why"> {
  const { source: at, nearest } = body.trace(path);
  const parent = path.slice(0, -1);
  const outer = body.trace(parent);
  const isInModule = isInRemoteModule(body);
  const hasOwnLine = !isInModule && outer.source.start !== at.start;
  const isInBlock =
    parent.length === 0 ||
    (typeof parent.at(-1) === "number" && outer.trail[0]!.kind !== "attribute" && body.get(parent).status !== "unset");
  const fits = typeof path.at(-1) === "string" && !isJson(at) && (hasOwnLine || isInBlock);
  if (!fits) return { at: nearest?.().origins[0]?.range ?? at };
  return { at: isInModule ? body.trace([]).source : at, write, isInModule };
}

function isInRemoteModule(body: DeclaredBody): boolean {
  return body.trace([]).trail[0]?.kind === "module-call";
}

function reasonFor({ origins, source, trail }: Trace, name: string, isInModule: boolean): string {
  const outside = origins.find(({ range }) => !range);
  if (outside) return `it comes from ${outside.label}, which is set outside the repository`;
  if (isInModule && trail[0]?.kind === "module-call") return `${trail[0].label} has no input that gives this ${name}`;
  return `it is computed at ${source.file}:${source.line}`;
}
