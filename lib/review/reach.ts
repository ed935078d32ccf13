/** Rules out most roots of a large repository by a search of their text, which costs a fraction of parsing them. */
import { posix } from "node:path";
import { isWithin } from "../code/hcl/eval/expressions/host";
import { UNIT_FILE } from "../code/terragrunt/paths";
import { GENERATED_FOLDERS, readText, type SourceTree } from "../git/source-tree";

export const CODE_OR_VARIABLES = /\.(tf|tofu|tfvars|hcl)(\.json)?$/;

const LOCAL_SOURCE = /\bsource"?\s*[=:]\s*"(\.\.?(?:\/[^"$%\\\n]*)?)"/g;
/** Any other way to name a place above the folder: a `..`, a function on paths, or a source that is worked out. */
const MAY_CLIMB =
  /(?<!\.)\.\.(?!\.)[/\\"]|\b(dirname|abspath)\s*\(|\bsource"?\s*[=:]\s*(var\.|local\.|"[^"\n]*\$\{(?!path\.))/;

/** Whether a folder's code could consult one of the paths. False is certain. The tree's code should be preloaded. */
export function reachOf(tree: SourceTree, paths: string[]): (dir: string) => boolean {
  const [reaches, links] = [new Map<string, boolean>(), new Map<string, boolean>()];

  function holdsLink(dir: string): boolean {
    if (!links.has(dir)) {
      const found = tree.list(dir).some(({ name, type }) => {
        const path = posix.join(dir, name);
        return (
          tree.realPath(path) !== path || (type === "directory" && !GENERATED_FOLDERS.has(name) && holdsLink(path))
        );
      });
      links.set(dir, found);
    }
    return links.get(dir)!;
  }

  function search(dir: string): boolean {
    if (paths.some((path) => isWithin(dir, path) || isWithin(path, dir))) return true;
    if ((tree.realPath(dir) ?? dir) !== dir || holdsLink(dir)) return true;
    return tree.list(dir).some(({ name }) => {
      if (name === UNIT_FILE) return true;
      const text = CODE_OR_VARIABLES.test(name) ? (readText(tree, posix.join(dir, name)) ?? "") : "";
      const sources = [...text.matchAll(LOCAL_SOURCE)].map(([, source]) => posix.join(dir, source!).replace(/\/$/, ""));
      // A file's `source` in a module starts from the root, so only a folder is sure to be a module.
      return MAY_CLIMB.test(text.replace(LOCAL_SOURCE, "")) || sources.some((it) => !tree.list(it)[0] || mayReach(it));
    });
  }

  function mayReach(dir: string): boolean {
    // Folders that name each other are not ruled out.
    if (!reaches.has(dir)) reaches.set(dir, true).set(dir, search(dir));
    return reaches.get(dir)!;
  }
  return mayReach;
}
