import { stringify } from "yaml";
import type { SourceTree } from "../../git/source-tree";
import { AuditContext } from "../audit-context";
import { readGitHub } from "../github/read";
import { readGitLab } from "../gitlab/read";
import { appliesOf } from "../model";
import type { CiSystem } from "../types";
import { type Blueprint, type BlueprintOptions, type Cloud, drawBlueprint, type Role } from "./blueprint";
import { POLICY_FOLDER, STARTER_POLICY } from "./commands";
import { githubFiles } from "./github";
import { gitlabFiles } from "./gitlab";
import { secretName } from "./stored-credentials";
import { isInRepository } from "./suture-source";

export interface GeneratedPipeline {
  /** `exists` says that the repository already has a file there. */
  files: { path: string; text: string; exists: boolean }[];
  /** What is left to set up. */
  notes: string[];
}

const ENVIRONMENT_NOTES: Record<CiSystem, string> = {
  github: "In Settings > Environments, create each environment that the apply jobs name, with required reviewers.",
  gitlab: "Protect each environment that the apply jobs name.",
};
const ACCOUNT_VARIABLES = { aws: "AWS_ACCOUNT_ID", google: "GCP_PROJECT", azure: "AZURE_SUBSCRIPTION_ID" };

/** Writes nothing. */
export async function generatePipeline(
  tree: SourceTree,
  system: CiSystem,
  options: BlueprintOptions = {},
): Promise<GeneratedPipeline> {
  const blueprint = await drawBlueprint(tree, options);
  const documents = system === "github" ? githubFiles(blueprint) : gitlabFiles(blueprint);
  const clouds = [...new Set(blueprint.targets.flatMap((target) => target.clouds))];
  const [first] = blueprint.targets;
  const notes = [
    ENVIRONMENT_NOTES[system],
    ...(system === "gitlab" && blueprint.sutureSource ? ["Add a pipeline schedule, which runs the drift scan."] : []),
    ...clouds.map((cloud) => signInNote(cloud, system)),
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

function signInNote(cloud: Cloud, system: CiSystem): string {
  return {
    aws: `Set the variable AWS_ACCOUNT_ID, and create the roles terraform-plan (read) and terraform-apply (write) for ${system === "github" ? "GitHub" : "GitLab"}'s OIDC provider.`,
    google:
      "Set the variables GCP_PROJECT and GCP_IDENTITY_PROVIDER, and create the service accounts terraform-plan and terraform-apply.",
    azure:
      "Set the variables AZURE_TENANT_ID, AZURE_SUBSCRIPTION_ID, AZURE_PLAN_CLIENT_ID and AZURE_APPLY_CLIENT_ID, with federated credentials.",
  }[cloud];
}

function secretNotes({ targets }: Blueprint): string[] {
  const variables = [...new Set(targets.flatMap(({ secrets }) => secrets))];
  if (variables.length === 0) return [];
  const names = (role: Role) => variables.map((variable) => secretName(variable, role)).join(", ");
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
