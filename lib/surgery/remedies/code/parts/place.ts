/** Puts new blocks where a person would: in the root module, after the blocks that they belong with. */
import { posix } from "node:path";
import { codeFilesIn, OVERRIDE_FILE } from "../../../../code/hcl/config/module";
import { applyChecked, isJson, lineAfter } from "../../../../code/hcl/edit/splice";
import { outlineOf, SEPARATOR, type OutlineEntry } from "../../../../code/hcl/syntax/outline";
import { readText } from "../../../../git/source-tree";
import { parseAddress } from "../../../../terraform/address";
import type { CodeChange } from "../change";

/** `neighbours` are addresses, the best first. One in a module stands for that module's call. */
export async function addBeside(
  change: CodeChange,
  dir: string,
  neighbours: string[],
  blocks: string,
  fileName: string,
): Promise<CodeChange> {
  const tree = change.after;
  // A linked file is shared with other roots.
  const files = codeFilesIn(tree, dir).filter(
    (file) => !isJson({ file }) && !OVERRIDE_FILE.test(file) && tree.realPath(file) === file,
  );
  for (const address of neighbours) {
    const file = files.find((candidate) => blockOf(address, candidate, readText(tree, candidate)!));
    const opened = file && (file in change.originals ? change : change.touching(file));
    const block = opened && blockOf(address, file, opened.text(file));
    if (!block) continue;
    const text = opened.text(file);
    const start = lineAfter(text, block.end);
    const insert = `${text[start - 1] === "\n" ? "" : "\n"}\n${blocks}`;
    return opened.writing(file, await applyChecked(text, block, [], [{ start, end: start, insert }]));
  }
  let file = posix.join(dir, `${fileName}.tf`);
  for (let count = 2; tree.realPath(file) || OVERRIDE_FILE.test(file); count++)
    file = posix.join(dir, `${fileName}_${count}.tf`);
  return change.writing(file, blocks);
}

function blockOf(address: string, file: string, text: string): OutlineEntry | undefined {
  const { module, type, name } = parseAddress(address);
  const names = (module[0] ? ["module", module[0].name] : ["resource", type, name]).join(SEPARATOR);
  return outlineOf(file, text).find((entry) => entry.isBlock && entry.names.join(SEPARATOR) === names);
}
