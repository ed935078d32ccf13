/** Makes, in a file's text, the rewrites that reverse evaluation proposes. */
import type { Rewrite } from "../rewrite";
import { isConstant } from "../syntax/nodes";
import { realigned } from "./align";
import { addAttribute, findExpression, removeAttribute, replaceExpression, replaceLiteral } from "./attributes";
import { addBlock, removeBlock } from "./blocks";
import { editDocumentFile, editDocumentString, replaceYamlScalar } from "./documents";
import { appendItem, removeItem } from "./lists";
import { Computed, printValue, type Arguments, type Printable } from "./print";

export interface Writing {
  /** How a rewrite's value is spelt. For a block, that is its body. */
  spell(rewrite: Rewrite): Printable;
  /** Removing the last block leaves `name = []`. */
  leavesEmptyList?: boolean;
}

/** `rewrites` are all in one file. The last comes first, so that only the ends of the others can move. */
export async function rewritten(text: string, rewrites: Rewrite[], writing: Writing): Promise<string> {
  let edited = text;
  const growths: { at: number; by: number }[] = [];
  for (const rewrite of rewrites.toSorted((left, right) => right.range.start - left.range.start)) {
    const { start, end } = rewrite.range;
    const moved = growths.reduce((sum, { at, by }) => (at < end ? sum + by : sum), end);
    const next = await make(edited, { ...rewrite, range: { ...rewrite.range, end: moved } }, writing);
    growths.push({ at: start, by: next.length - edited.length });
    edited = next;
  }
  const first = rewrites[0]!;
  const isData = first.action === "replace-yaml" || (first.action === "document" && first.isFile);
  return isData ? edited : realigned(first.range.file, text, edited);
}

async function make(text: string, rewrite: Rewrite, { spell, leavesEmptyList = false }: Writing): Promise<string> {
  const { range } = rewrite;
  switch (rewrite.action) {
    case "replace": {
      const { around } = rewrite;
      const { expression } = findExpression(text, range);
      if (!around && expression && isConstant(expression)) return replaceLiteral(text, range, spell(rewrite));
      return replaceExpression(text, range, (old, indent) => {
        const printed = printValue(spell(rewrite), indent);
        // An object of one entry fits inside the expression.
        return around ? around(printed.replace(/^\{\n\s*(.*)\n\s*\}$/, "{ $1 }"), old) : printed;
      });
    }
    case "set": {
      const { name, around } = rewrite;
      const value = spell(rewrite);
      return addAttribute(
        text,
        range,
        name,
        around ? new Computed((indent) => around(printValue(value, indent))) : value,
      );
    }
    case "append":
      return appendItem(text, range, spell(rewrite));
    case "remove":
      return removeItem(text, range) ?? removeAttribute(text, range);
    case "add-block":
      return addBlock(text, range, rewrite.name, spell(rewrite) as Arguments);
    case "remove-block":
      return removeBlock(text, range, rewrite.name, leavesEmptyList);
    case "replace-yaml":
      return replaceYamlScalar(text, range, rewrite.value);
    case "document":
      return rewrite.isFile
        ? editDocumentFile(text, range, rewrite.wish, rewrite.isTemplate)
        : editDocumentString(text, range, rewrite.wish);
  }
}
