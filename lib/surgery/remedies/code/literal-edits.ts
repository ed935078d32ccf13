import type { Json } from "../../../base/json";
import { addAttribute, removeAttribute, replaceLiteral } from "../../../code/hcl/edit/attributes";
import type { Range, Step, Trace, ValuePath } from "../../../code/hcl/types";

export interface Refusal {
  why: string;
}

export interface Edit {
  file: string;
  /** The variable whose default it changes. */
  defaultOf?: string;
  apply(text: string): Promise<string>;
  /** It settles only a part of the difference. */
  isPartial?: boolean;
}

export function editAt({ file, start, end }: Range, apply: Edit["apply"], trail: Step[] = []): Edit {
  const around = trail.find(
    ({ kind, range }) =>
      kind === "variable-default" && range?.file === file && range.start <= start && end <= range.end,
  );
  return { file, apply, defaultOf: around?.label };
}

export function literalEdits({ origins, insertion, trail }: Trace, live: Json): Edit[] {
  const [origin] = origins;
  const adding = (range: Range, path: ValuePath) =>
    editAt(range, (text) => addAttribute(text, range, path, live), trail);
  if (insertion && live !== null) return [adding(insertion.range, insertion.path)];
  const range = origins.length === 1 ? origin?.range : undefined;
  if (range && origin?.moduleInput) return [adding(range, [origin.moduleInput])];
  if (!range || !origin?.verbatim) return [];
  const replacing = editAt(range, (text) => replaceLiteral(text, range, live), trail);
  return live === null ? [editAt(range, (text) => removeAttribute(text, range), trail), replacing] : [replacing];
}
