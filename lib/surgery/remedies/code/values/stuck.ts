/** Says why a step could not be taken, with the line and what a person would write there. */
import { printBlock, printName, printValue } from "../../../../code/hcl/edit/print";
import type { Trace } from "../../../../code/hcl/types";
import type { Failure } from "../proof/refusal";
import { written } from "../write/live-value";
import type { References } from "../write/references";
import type { Step } from "./step";

/** `error` is that of the first edit that could not be made. */
export function stuckAt({ options, blockBody }: Step, references: References, error?: string): Failure {
  const { body, wish } = options.at(-1)!;
  const { path, value, adds } = wish;
  const trace = body.trace(path);
  const name = path.findLast((step) => typeof step === "string")!;
  const isInModule = body.trace([]).trail[0]?.kind === "module-call";
  const why = error ?? reasonFor(trace, name, isInModule);
  const { source: at } = trace;
  if (value === null)
    return {
      why: `${why}. The cloud no longer has ${typeof path.at(-1) === "number" ? `one item of ${name}` : name}`,
      at,
    };
  const printed = printValue(written(value, name, references));
  const write =
    adds === "block" && blockBody
      ? printBlock(name, [], blockBody(references))
      : typeof path.at(-1) === "number" || adds
        ? `${printName(name)} = [..., ${printed}]`
        : `${printName(name)} = ${printed}`;
  return { why, at, write, isInModule };
}

function reasonFor({ origins, source, trail }: Trace, name: string, isInModule: boolean): string {
  const outside = origins.find(({ range }) => !range);
  if (outside) return `it comes from ${outside.label}, which is set outside the repository`;
  if (isInModule && trail[0]?.kind === "module-call") return `${trail[0].label} has no input that gives this ${name}`;
  return `it is computed at ${source.file}:${source.line}`;
}
