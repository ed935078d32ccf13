import { lstat, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UserError } from "../../base/user-error";
import type { GeneratedPipeline } from "./generate";

/** Writes every file or none, and never over one. */
export async function writePipeline(folder: string, { files }: GeneratedPipeline): Promise<void> {
  for (const { path } of files) {
    if (!(await lstat(join(folder, path)).catch(() => undefined))) continue;
    throw new UserError(
      `${path} already exists, so nothing was written. Move it, or use --print and merge the two.`,
      "conflict",
    );
  }
  const written: string[] = [];
  for (const { path, text } of files) {
    const file = join(folder, path);
    try {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, text, { flag: "wx" });
      written.push(file);
    } catch (error) {
      await Promise.all(written.map((it) => rm(it)));
      throw new UserError(
        `${path} could not be written (${(error as NodeJS.ErrnoException).code}), so nothing was. Check its folder.`,
        "invalid",
        { cause: error },
      );
    }
  }
}
