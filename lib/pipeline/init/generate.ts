import { stringify } from "yaml";
import type { SourceTree } from "../../git/source-tree";
import { AuditContext } from "../audit-context";
import { readGitHub } from "../github/read";
import { readGitLab } from "../gitlab/read";
import { appliesOf } from "../model";
import type { CiSystem } from "../types";
import { type Blueprint, type BlueprintOptions, drawBlueprint } from "./blueprint";
import { POLICY_FOLDER, STARTER_POLICY } from "./commands";
import { GITHUB_SETUP, githubFiles } from "./github";
import { GITLAB_SETUP, gitlabFiles } from "./gitlab";
import { secretName } from "./stored-credentials";
import { isInRepository } from "./suture-source";

export interface GeneratedPipeline {
  /** `exists` says that the repository already has a file there. */
  files: { path: string; text: string; exists: boolean }[];
  /** What is left to set up. */
  notes: string[];
}

const ACCOUNT_VARIABLES = { aws: "AWS_ACCOUNT_ID", google: "GCP_PROJECT", azure: "AZURE_SUBSCRIPTION_ID" };

/** Writes nothing. */
export async function generatePipeline(
  tree: SourceTree,
  system: CiSystem,
  options: BlueprintOptions = {},
): Promise<GeneratedPipeline> {
  const blueprint = await drawBlueprint(tree, options);
  const [documents, setup] =
    system === "github" ? [githubFiles(blueprint), GITHUB_SETUP] : [gitlabFiles(blueprint), GITLAB_SETUP];
  const clouds = [...new Set(blueprint.targets.flatMap((target) => target.clouds))];
  const [first] = blueprint.targets;
  const notes = [
    setup.always,
    ...(system === "gitlab" && blueprint.sutureSource ? ["Add a pipeline schedule, which runs the drift scan."] : []),
    ...clouds.map((cloud) => setup[cloud]),
    ...secretNotes(blueprint),
    ...(clouds.length > 0 && blueprint.targets.length > 1
      ? [
          `For a root in an account of its own, put its name before the variable's, as in ${first!.prefix}_${ACCOUNT_VARIABLES[clouds[0]!]}.`,
        ]
      : []),
  ];
  const header = ["Before the first run:", ...notes.map((note) => `- ${note}`)].map((line) => `# ${line}\n`).join("");
  const texts = Object.entries(documents).map(([path, document], index): [string, string] => {
    const yaml = stringify(document, { aliasDuplicateObjects: false, lineWidth: 0, version: "1.1" }).replace(
      /^"on":/m,
      "on:",
    );
    const spaced = yaml.replace(
      system === "github" ? /(?<!jobs:)\n(?=\w| {2}(plan|apply|drift|review)-)/g : /\n(?=\w)/g,
      "\n\n",
    );
    return [path, index === 0 ? `${header}\n${spaced}` : spaced];
  });
  const hasPolicy = (await tree.files()).some((file) => file.startsWith(`${POLICY_FOLDER}/`) && file.endsWith(".rego"));
  if (!hasPolicy) texts.push([`${POLICY_FOLDER}/terraform.rego`, STARTER_POLICY]);
  return {
    files: texts.map(([path, text]) => ({ path, text, exists: tree.realPath(path) !== undefined })),
    notes: [
      ...notes,
      ...blueprint.notes,
      ...sourceNotes(tree, blueprint),
      ...(await oldPipelineNotes(tree, blueprint, Object.keys(documents))),
    ],
  };
}

function secretNotes({ targets }: Blueprint): string[] {
  const variables = [...new Set(targets.flatMap(({ secrets }) => secrets))];
  if (variables.length === 0) return [];
  const names = (role: "plan" | "apply") => variables.map((variable) => secretName(variable, role)).join(", ");
  return [
    `Store ${names("plan")} (read) as secrets, and ${names("apply")} (write) as secrets of the environments alone.`,
  ];
}

function sourceNotes(tree: SourceTree, { sutureSource: source }: Blueprint): string[] {
  if (!source) {
    return [
      "The drift scan and the pull request review are left out, because Suture is in no package registry. To add them, give its source (--suture-source): a git URL at a commit, or a tarball.",
    ];
  }
  return isInRepository(source) && !tree.realPath(source) ? [`Commit ${source}, which npm pack makes.`] : [];
}

async function oldPipelineNotes(tree: SourceTree, { branch }: Blueprint, written: string[]): Promise<string[]> {
  const audit = new AuditContext(tree, branch);
  const runs = [...(await readGitHub(audit)), ...(await readGitLab(audit))];
  const applying = runs.filter(({ file, jobs }) => !written.includes(file) && jobs.flatMap(appliesOf).length > 0);
  return [...new Set(applying.map(({ file }) => file))].map(
    (file) => `Remove ${file}, or its apply, in the same commit: otherwise both pipelines apply.`,
  );
}
