import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { readTextFile } from "../base/text";
import { UserError } from "../base/user-error";
import { checkFileSize } from "../git/source-tree";
import { SYSTEM } from "../server/access/roles";
import { exportConfiguration } from "../server/configuration/export";
import type { Reference } from "../server/configuration/format";
import { importConfiguration, type ImportChange } from "../server/configuration/import";
import { type InstallationFlags, withInstallation } from "./installation";

export async function runImport(
  name: string,
  { dryRun, ...flags }: InstallationFlags & { dryRun?: boolean },
): Promise<void> {
  const text = readIfThere(name);
  if (text === undefined) throw new UserError(`There is no file ${name}.`, "not-found");
  const readSecret = (reference: Reference) =>
    "env" in reference
      ? process.env[reference.env]
      : readIfThere(resolve(dirname(name), reference.file))?.replace(/\r?\n$/, "");
  await withInstallation({ ...flags, create: true }, async () => {
    console.log(formatChanges(await importConfiguration(SYSTEM, { name, text, readSecret, dryRun }), dryRun));
  });
}

export function runExport(file: string | undefined, flags: InstallationFlags): Promise<void> {
  return withInstallation(flags, async () => {
    const text = await exportConfiguration();
    if (file === undefined) return void process.stdout.write(text);
    await writeFile(file, text).catch((cause: NodeJS.ErrnoException) => {
      throw new UserError(
        `${file} could not be written (${cause.code}). Name a file in a folder that you can write to.`,
        "invalid",
        { cause },
      );
    });
    console.log(`Wrote ${file}. It holds no secret: each is a reference to an environment variable.`);
  });
}

function readIfThere(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) return undefined;
  checkFileSize(path, stats.size);
  return readTextFile(path);
}

function formatChanges(changes: ImportChange[], dryRun = false): string {
  const lines = changes
    .filter(({ outcome }) => outcome !== "unchanged")
    .flatMap(({ kind, name, outcome, fields, warnings = [] }) => [
      outcome === "added" ? `+ ${kind} ${name}` : `~ ${kind} ${name} (${fields.join(", ")})`,
      ...warnings.map((warning) => `  Warning: ${warning}`),
    ]);
  const counts = ["added", "changed", "unchanged"].map(
    (word) => `${changes.filter(({ outcome }) => outcome === word).length} ${word}`,
  );
  return [...lines, `${dryRun ? "Dry run, so nothing was written: " : ""}${counts.join(", ")}.`].join("\n");
}
