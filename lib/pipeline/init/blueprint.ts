import { UserError } from "../../base/user-error";
import { automaticVariableFiles } from "../../code/hcl/eval/variables/inputs";
import { readUtf8, type SourceTree } from "../../git/source-tree";
import { AuditContext } from "../audit-context";
import { exactVersion, satisfies, versionsNamed } from "../constraints";
import { LOCK_FILE } from "../../code/lock-file";
import type { Tool } from "../model";
import { readRoots, type Root, rootLabel } from "../roots";
import { storedCredentials } from "./stored-credentials";

export type Cloud = "aws" | "google" | "azure";

export type Role = "plan" | "apply";

export interface Target {
  dir: string;
  /** Fit for a job, an artifact and an environment. */
  name: string;
  /** Fit for the start of a variable's name. */
  prefix: string;
  tool: Tool;
  version: string;
  clouds: Cloud[];
  /** The variables that hold its other credentials. */
  secrets: string[];
  region: string;
}

export interface Blueprint {
  branch: string;
  targets: Target[];
  sutureSource?: string;
  /** What the reader still has to do or know. */
  notes: string[];
}

export interface BlueprintOptions {
  branch?: string;
  /** As `sutureSourceSchema` gives it. Without it, no job runs Suture. */
  sutureSource?: string;
  /** Used for every root. */
  version?: string;
  /** Versions known to be in use, for a root with no version file. */
  inUse?: Partial<Record<Tool, string>>;
}

/** The releases that the generated commands are tested with. */
const FALLBACK: Record<Tool, string> = { terraform: "1.15.5", tofu: "1.11.5" };
const CLOUDS: Record<Cloud, RegExp> = {
  aws: /\/aws(cc)?$|^s3$/,
  google: /\/google(-beta)?$|^gcs$/,
  azure: /\/az(urerm|api|uread)$|^azurerm$/,
};
/** Anything else would be read as an expression, a glob or a flag somewhere on the way. */
const PLAIN_NAME = /^[\p{L}\p{N}_.][\p{L}\p{M}\p{N}_./ @+-]*$/u;

export async function drawBlueprint(tree: SourceTree, options: BlueprintOptions): Promise<Blueprint> {
  const { branch = "main" } = options;
  if (!/^\w[\w./-]*$/.test(branch))
    throw new UserError("The branch's name may hold only letters, digits and . _ / -. Name another.");
  if (options.version && !exactVersion(options.version))
    throw new UserError("Give an exact Terraform version, such as 1.15.5.");
  const audit = new AuditContext(tree, branch);
  const { roots, units } = await readRoots(audit);
  const [error] = audit.diagnostics.values();
  if (error) throw new UserError(`${error.file}:${error.line}: ${error.message}`);

  const notes = units.length > 0 ? [`Terragrunt units are left out: ${units.join(", ")}.`] : [];
  const targets: Target[] = [];
  for (const root of roots) {
    const { dir, providers, modules } = root;
    if (!PLAIN_NAME.test(dir)) {
      notes.push(`${dir} is left out: CI would misread its name.`);
      continue;
    }
    const { backend } = modules[0];
    const lock = readUtf8(tree, `${dir}/${LOCK_FILE}`);
    if (!backend || backend.type === "local")
      notes.push(`Give ${rootLabel(dir)} a remote backend first: a local state is lost with the CI job.`);
    else if (Object.keys(backend.config).length + backend.unknown.length === 0)
      notes.push(`Add -backend-config to init and to the scan for ${rootLabel(dir)}: its backend block is empty.`);
    const required = modules[0].variables.filter((it) => it.required).map((it) => it.name);
    if (required.length > 0 && automaticVariableFiles(tree, dir).length === 0)
      notes.push(
        `Add -var-file to the plan of ${rootLabel(dir)}, or set TF_VAR_ variables: it needs ${required.join(", ")}.`,
      );
    if (lock === undefined && providers.size > 0)
      notes.push(`Commit a lock file for ${rootLabel(dir)}: init runs with -lockfile=readonly.`);
    const usesTofu = lock?.includes("registry.opentofu.org") || modules[0].files.some((file) => file.endsWith(".tofu"));
    const tool = root.versionFiles[0]?.tool ?? (usesTofu ? "tofu" : "terraform");
    const slug =
      dir
        .normalize("NFKD")
        .toLowerCase()
        .replace(/\p{M}/gu, "")
        .replace(/[^a-z\d]+/g, "-")
        .replace(/^-|-$/g, "") || "root";
    let name = slug;
    for (let count = 2; targets.some((target) => target.name === name); count++) name = `${slug}-${count}`;
    const region = backend?.config.region;
    const users = [...providers.keys(), backend?.type ?? ""];
    const { variables, unknown } = storedCredentials(
      users.filter((it) => !Object.values(CLOUDS).some((cloud) => cloud.test(it))),
    );
    if (unknown.length > 0) notes.push(`Give the jobs of ${rootLabel(dir)} credentials for ${unknown.join(", ")}.`);
    targets.push({
      dir,
      name,
      prefix: name
        .toUpperCase()
        .replaceAll("-", "_")
        .replace(/^(?=\d|GITHUB)/, "ROOT_"),
      tool,
      version: chooseVersion(root, tool, options),
      clouds: (Object.keys(CLOUDS) as Cloud[]).filter((cloud) => users.some((it) => CLOUDS[cloud].test(it))),
      secrets: variables,
      region: typeof region === "string" && /^[a-z\d-]+$/.test(region) ? region : "us-east-1",
    });
  }
  if (targets.length === 0)
    throw new UserError(
      `There is no root module to write a pipeline for. ${notes[0] ?? "Add one first."}`,
      "not-found",
    );
  return { branch, targets, notes, sutureSource: options.sutureSource };
}

function chooseVersion(
  { dir, versionFiles, requiredVersions }: Root,
  tool: Tool,
  { version, inUse }: BlueprintOptions,
): string {
  const named = requiredVersions.flatMap(({ constraint }) => versionsNamed(constraint));
  const candidates = version
    ? [version]
    : [
        ...versionFiles.filter((it) => it.tool === tool).map((it) => it.version),
        inUse?.[tool],
        FALLBACK[tool],
        ...named,
      ];
  const chosen = candidates
    .map(exactVersion)
    .find((it) => it && requiredVersions.every(({ constraint }) => satisfies(it, constraint)));
  if (chosen) return chosen;
  throw new UserError(
    `${version ?? "No version at hand"} ${version ? "does not meet" : "meets"} the required_version of ${rootLabel(dir)}. Put one that does in .terraform-version.`,
  );
}
