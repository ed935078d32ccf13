import pLimit from "p-limit";
import type { Evaluation, Trail } from "../../code/hcl/types";
import { createRedactor } from "../../code/redact-source";
import type { Difference } from "../../drift/difference";
import { readText, type SourceTree } from "../../git/source-tree";
import { ownerOf } from "../../git/submodules";
import type { Evidence, SourceLocation } from "../../report/types";

/** The files that the locations point into, and what each blamed commit did to them, redacted. */
export async function gatherEvidence(
  evaluation: Evaluation | undefined,
  traces: Map<Difference, Trail>,
  locations: SourceLocation[],
): Promise<Evidence> {
  if (!evaluation || locations.length === 0) return { files: {}, diffs: [] };
  const { tree } = evaluation;
  // A trail may end at an object that holds other values too, so only literals of the value itself are shown.
  const originsWhere = (isSecret: boolean) =>
    [...traces]
      .filter(([{ sensitive = false }]) => sensitive === isSecret)
      .flatMap(([difference, { origins }]) => [
        ...difference.trace!().origins,
        ...origins.filter((one) => one.verbatim),
      ])
      .flatMap(({ range }) => range ?? []);
  const redact = createRedactor({ evaluation, shown: originsWhere(false), hidden: originsWhere(true) });
  return evidenceAt(tree, locations, redact);
}

export async function evidenceAt(
  tree: SourceTree,
  locations: SourceLocation[],
  redact: (file: string, text: string) => string,
): Promise<Evidence> {
  const files = [...new Set(locations.map(({ file }) => file))];
  const changes = new Map(
    locations.flatMap(({ commit, file }) => (commit ? [[`${commit} ${file}`, { commit, file }]] : [])),
  );
  return {
    files: Object.fromEntries(files.map((file) => [file, redact(file, readText(tree, file) ?? "")])),
    diffs: await pLimit(4).map(changes.values(), async ({ commit, file }) => {
      const owner = ownerOf(tree, file);
      const { before, after } = await owner.tree.repository!.fileChange(commit, owner.file);
      return { commit, file, before: redact(file, before), after: redact(file, after) };
    }),
  };
}
