/** Finds out whether a commit could have put a file where it is, or could have chosen where its path leads. */
import { existsSync } from "node:fs";
import { readlink } from "node:fs/promises";
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { UserError } from "../../base/user-error";
import { gitIfAble } from "../../git/run";

const MAX_LINKS = 40;

/** Refuses files and folders that any git repository tracks, in whole or in part, or reaches by a tracked link. */
export async function refuseCommitted(paths: string[], checkout: string | undefined): Promise<void> {
  for (const path of new Set((await Promise.all(paths.map(linksAndTarget))).flat())) {
    const reason = await whyCommitted(path, checkout);
    if (!reason) continue;
    throw new UserError(
      `${path} ${reason}, and a commit must not choose a provider. Keep mirrors and caches outside the repository.`,
      "forbidden",
    );
  }
}

/** Only the scanned repository counts here, because many people keep their own settings in git. */
export async function refuseCommittedSettings(file: string, checkout: string | undefined): Promise<void> {
  for (const path of await linksAndTarget(file)) {
    const reason = checkout && isInside(checkout, path) && (await whyCommitted(path, checkout));
    if (!reason) continue;
    throw new UserError(
      `${path} ${reason}, and a commit must not choose where providers come from. Keep Terraform's CLI configuration outside the repository.`,
      "forbidden",
    );
  }
}

async function whyCommitted(path: string, checkout: string | undefined): Promise<string | undefined> {
  const repositories = parentsOf(path).filter((folder) => existsSync(join(folder, ".git")));
  if (checkout && isInside(checkout, path)) {
    if (relative(checkout, path).split(sep).includes("terraform.d")) return "is in the repository's terraform.d";
    // A checkout that was unpacked from an archive has no record of which files came with it.
    if (!repositories.some((root) => isInside(root, checkout))) return "is in the scanned folder";
  }
  for (const cwd of repositories) {
    // On macOS and Windows, a path that was committed in other letter case is the same file.
    const pathspec = `:(literal,icase)${relative(cwd, path).split(sep).join("/")}`;
    const tracked = await gitIfAble(["ls-files", "--", pathspec], { cwd, env: { GIT_LITERAL_PATHSPECS: "0" } });
    if (tracked === undefined) return `may be tracked by git, which cannot read ${cwd}`;
    if (tracked) return "is tracked by git";
  }
  return undefined;
}

/** The real place of each symbolic link on the way to a path, and then of the path itself, which need not exist. */
async function linksAndTarget(path: string): Promise<string[]> {
  const links: string[] = [];
  const absolute = resolve(path);
  let reached = parse(absolute).root;
  const remaining = absolute.slice(reached.length).split(sep);
  while (remaining.length > 0) {
    const next = join(reached, remaining.shift()!);
    const target = await readlink(next).catch(() => undefined);
    if (target === undefined) {
      reached = next;
      continue;
    }
    if (links.push(next) > MAX_LINKS) throw new UserError(`${path} is a loop of symbolic links. Remove it.`);
    const { root } = parse(target);
    if (root) reached = root;
    remaining.unshift(...target.slice(root.length).split(sep));
  }
  return [...links, reached];
}

function parentsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...parentsOf(parent)];
}

function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}
