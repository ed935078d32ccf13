import { join } from "node:path";
import { UserError } from "../base/user-error";
import { folderTree, openFolder } from "../git/folder-tree";
import type { SourceTree } from "../git/source-tree";
import { auditPipeline, exitCodeOf } from "../pipeline/audit";
import { formatPipelineText, pipelineSarif } from "../pipeline/format";
import { generatePipeline } from "../pipeline/init/generate";
import { sutureSourceSchema } from "../pipeline/init/suture-source";
import { writePipeline } from "../pipeline/init/write";
import {
  baseTreeOf,
  branchToDeliver,
  defaultBranchOf,
  forgeFromEnvironment,
  localVersion,
  localVersionRows,
} from "../pipeline/local";
import type { CiSystem } from "../pipeline/types";
import { plain } from "../report/text";
import type { AuditFlags, InitFlags } from "./pipeline";

/** Any folder of a repository names the whole, unless it has pipelines of its own, as a copy kept inside another has. */
async function openRepository(path: string): Promise<SourceTree> {
  const { tree, dir } = await openFolder(path);
  const hasOwn = dir !== "." && tree.realPath(`${dir}/.github/workflows`);
  return hasOwn ? folderTree(join(tree.folder!, dir)) : tree;
}

/** Resolves to the exit code. */
export async function runAudit(repo: string, flags: AuditFlags): Promise<number> {
  const tree = await openRepository(repo);
  const report = await auditPipeline(tree, {
    defaultBranch: await defaultBranchOf(tree),
    base: flags.base === undefined ? undefined : await baseTreeOf(tree, flags.base),
    forge: await forgeFromEnvironment(tree),
    otherVersions: (roots) => localVersionRows(tree, roots, flags.readState ?? false),
  });
  const data = flags.sarif ? pipelineSarif(report) : flags.json && report;
  process.stdout.write(data ? `${JSON.stringify(data, null, 2)}\n` : formatPipelineText(report));
  for (const { file, line, message } of report.diagnostics) console.error(plain(`Error: ${file}:${line}: ${message}`));
  return exitCodeOf(report);
}

export async function runInit(system: CiSystem, repo: string, flags: InitFlags): Promise<void> {
  const source = sutureSourceSchema.optional().safeParse(flags.sutureSource);
  if (!source.success) throw new UserError(`--suture-source: ${source.error.issues[0]!.message}`);
  const tree = await openRepository(repo);
  const [terraform, tofu] = await Promise.all([localVersion("terraform"), localVersion("tofu")]);
  const branch = flags.branch ?? (await branchToDeliver(tree));
  const pipeline = await generatePipeline(tree, system, {
    branch,
    sutureSource: source.data,
    version: flags.terraformVersion,
    inUse: { terraform, tofu },
  });
  if (!flags.print) await writePipeline(tree.folder!, pipeline);
  for (const { path, text } of pipeline.files) console.log(flags.print ? `# ${path}\n${text}` : `Wrote ${path}`);
  for (const note of pipeline.notes) console.error(plain(`- ${note}`));
}
