/** One resource gets one manager: a state, an import block that waits for an apply, or a branch that waits for a merge. */
import { UserError } from "../../../../base/user-error";
import { type CrnParts, indexNamesOf } from "../../../../clouds";
import type { Attributes } from "../../../../drift/attributes";
import { findBranch } from "../../../../git/branch";
import { git } from "../../../../git/run";
import { readText } from "../../../../git/source-tree";
import { ClaimIndex, ownershipOf } from "../../../../stack/ownership";
import { importsIt, pendingImports } from "../../../../stack/pending-imports";
import type { Patched } from "../proof/provider-checks";

/** A line of an adoption's commit message, by which later ones find it. */
export const adoptionLine = (crn: string): string => `${crn} was in no state.`;

export interface Rivals {
  /** What every state owns. */
  claims: ClaimIndex;
  /** `ids` are all that it is known by. */
  refuse(crn: string, parts: CrnParts, ids: string[], live?: Attributes): Promise<void>;
}

export async function findRivals(patched: Patched): Promise<Rivals> {
  const { stack, state, id: planId } = patched.planning;
  const [own, claims] = [new ClaimIndex(), new ClaimIndex()];
  own.add(ownershipOf(state));
  claims.add([...ownershipOf(state), ...(await stack.others(state))]);
  const elsewhere = (await stack.adoptions?.(planId)) ?? [];
  const imports = pendingImports(patched.evaluation, state);
  return {
    claims,
    async refuse(crn, parts, ids, live) {
      const { type, account, region } = parts;
      const names = indexNamesOf(type, live ?? { id: parts.id });
      const isIn = (index: ClaimIndex): boolean =>
        index.hasName(names) ||
        ids.some((id) => index.on(type, id, account, region).some(({ field }) => field === "*"));
      const pending = imports.find((one) => importsIt(one, parts, ids));
      const other = elsewhere.find((one) => ("crn" in one ? one.crn === crn : importsIt(one, parts, ids)));
      const why =
        (isIn(own) && `This stack already manages ${parts.id}.`) ||
        (pending && `${pending.block.file}:${pending.block.line} already imports it as ${pending.address}.`) ||
        (isIn(claims) && `Another stack already manages ${parts.id}.`) ||
        other?.why ||
        (await adoptionInGit(patched, crn));
      if (why) throw new UserError(why, "conflict");
    },
  };
}

/** Another root module of the same repository may have adopted it. */
async function adoptionInGit({ planning, code }: Patched, crn: string): Promise<string | undefined> {
  const { tree } = code.configuration;
  const repository = tree.repository!;
  const search = async (...args: string[]): Promise<string[]> => {
    const others = ["log", "--fixed-strings", `--grep=${adoptionLine(crn)}`, ...args, "--"];
    return (await git(others, { gitDir: repository.gitDir })).split("\n").filter(Boolean);
  };
  const unmerged = ["--branches=suture/adopt-*", "--remotes=*/suture/adopt-*", `^${tree.commit}`];
  for (const ref of await search("--format=%S", ...unmerged)) {
    const branch = ref.slice(ref.indexOf("suture/adopt-"));
    if (branch.endsWith(planning.id.slice(0, 8))) continue;
    if (await findBranch(repository, await planning.stack.branchTarget(), branch))
      return `The branch ${branch} already adopts it. Merge that branch, or delete it.`;
  }
  for (const commit of await search("--format=%H", tree.commit!)) {
    const line = (await search("--format=%B", "--no-walk", commit)).find((one) => one.startsWith(adoptionLine(crn)));
    const file = / It goes in (.+)\.$/.exec(line ?? "")?.[1] ?? (await repository.changedFiles(commit))[0]?.after;
    if (line && file && /^import \{/m.test(readText(tree, file) ?? "")) return `${file} already imports it.`;
  }
  return undefined;
}
