import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { sealedEnvironment } from "./environment";
import { runOrThrow } from "./processes";

/** Contents by relative path; null deletes the file. */
export type Files = Record<string, string | Uint8Array | null>;

export interface CommitOptions {
  author?: string;
  date?: Date;
}

export interface Repository {
  path: string;
  git(...args: string[]): Promise<string>;
  write(files: Files): Promise<void>;
  /** Writes the files, commits everything, and resolves to the full sha. */
  commit(subject: string, files?: Files, options?: CommitOptions): Promise<string>;
}

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    const file = join(folder, name);
    await mkdir(dirname(file), { recursive: true });
    await (content === null ? rm(file, { force: true }) : writeFile(file, content));
  }
}

/** A new repository on `main`, which ignores Terraform's working files. */
export async function initRepository(path: string): Promise<Repository> {
  const env = { ...sealedEnvironment(), GIT_CONFIG_NOSYSTEM: "1" };
  const git = async (...args: string[]): Promise<string> => (await runOrThrow("git", args, { cwd: path, env })).trim();
  await mkdir(path, { recursive: true });
  await git("init", "-q", "-b", "main");
  await git("config", "user.name", "Platform team");
  await git("config", "user.email", "platform@example.com");
  await writeFiles(path, { ".git/info/exclude": ".terraform/\n.terragrunt-cache/\n*.tfstate*\n*.tfplan\n" });
  return {
    path,
    git,
    write: (files) => writeFiles(path, files),
    async commit(subject, files = {}, { author, date } = {}) {
      await writeFiles(path, files);
      await git("add", "-A");
      const args = ["commit", "-q", "--allow-empty", "-m", subject, ...(author ? ["--author", author] : [])];
      const dates: Record<string, string> = date
        ? { GIT_AUTHOR_DATE: date.toISOString(), GIT_COMMITTER_DATE: date.toISOString() }
        : {};
      await runOrThrow("git", args, { cwd: path, env: { ...env, ...dates } });
      return git("rev-parse", "HEAD");
    },
  };
}
