import { readText, type SourceTree } from "../git/source-tree";
import { blocksNamed, rangeOf, staticString, stringSetting } from "./hcl/syntax/nodes";
import { parseFile } from "./hcl/syntax/parse";
import type { Range } from "./hcl/types";

type Place = Pick<Range, "file" | "line">;

export const LOCK_FILE = ".terraform.lock.hcl";

export interface LockedProvider {
  version: string;
  hashes: string[];
  place: Place;
  hashesPlace: Place;
}

/** By the provider's full address. Undefined when there is no such file. */
export function readLockFile(tree: SourceTree, file: string): Map<string, LockedProvider> | undefined {
  const text = readText(tree, file);
  if (text === undefined) return undefined;
  return new Map(
    blocksNamed(parseFile(file, text), "provider").map((block) => {
      const placeOf = (name: string) => ({ file, line: rangeOf(block.attributes.get(name) ?? block).line });
      const list = block.attributes.get("hashes")?.value;
      const hashes = list?.type === "tuple" ? list.items.flatMap((item) => staticString(item) ?? []) : [];
      const version = stringSetting(block, "version") ?? "";
      return [block.labels[0] ?? "", { version, hashes, place: placeOf("version"), hashesPlace: placeOf("hashes") }];
    }),
  );
}
