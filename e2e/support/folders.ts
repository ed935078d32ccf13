import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Files, initRepository, writeFiles } from "../../lib/sandbox/repository";

const made: string[] = [];

export function removeTempFolders() {
  for (const folder of made.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
process.once("exit", removeTempFolders);

/** Removed when the test file ends. */
export async function tempFolder(files: Files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "suture-test-")));
  made.push(folder);
  await writeFiles(folder, files);
  return folder;
}

/** The texts of a flat folder's files, by name. */
export function filesIn(folder: string, prefix = "") {
  return Object.fromEntries(
    readdirSync(folder).map((name) => [prefix + name, readFileSync(join(folder, name), "utf8")]),
  );
}

/** A git repository; `files`, if given, are its first commit. */
export async function tempRepository(files?: Files) {
  const repository = await initRepository(await tempFolder());
  if (files) await repository.commit("Add the first files", files);
  return repository;
}
