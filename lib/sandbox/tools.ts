import { accessSync, constants, existsSync, statSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { packageRoot } from "../base/package-root";
import { run } from "../base/spawn";
import { UserError } from "../base/user-error";

/** Each program, with the conda-forge packages that supply it. */
const PROGRAMS = {
  terraform: ["terraform=1.15"],
  tofu: ["opentofu=1.11"],
  terragrunt: ["terragrunt=1.0"],
  moto_server: ["moto=5.1", "flask", "flask-cors"],
  minio: ["minio-server"],
  conftest: ["conftest"],
  actionlint: ["actionlint"],
  "check-jsonschema": ["check-jsonschema"],
  "kube-apiserver": ["kubernetes-server=1.34"],
  etcd: ["etcd"],
};
const PROVIDERS = {
  aws: ["terraform-provider-aws=6.46"],
  google: ["terraform-provider-google=7.33"],
  azurerm: ["terraform-provider-azurerm=4.74"],
  azuread: ["terraform-provider-azuread=3.8"],
  kubernetes: ["terraform-provider-kubernetes=3.1"],
  helm: ["terraform-provider-helm=3.1"],
  postgresql: ["terraform-provider-postgresql=1.26"],
  external: ["terraform-provider-external=2.4"],
  random: ["terraform-provider-random=3.9"],
  restapi: ["terraform-provider-restapi=3.0"],
};
/** A conda environment holds one version of a package, so each of these has its own. */
const OLDER_PROVIDERS = { aws: ["terraform-provider-aws=5.100"] };

export type Program = keyof typeof PROGRAMS;
export type Provider = keyof typeof PROVIDERS;
export type OlderProvider = keyof typeof OLDER_PROVIDERS;

export interface Toolset {
  programs: Program[];
  providers: Provider[];
  olderProviders?: OlderProvider[];
}

export const EVERY_TOOL: Toolset = {
  programs: Object.keys(PROGRAMS) as Program[],
  providers: Object.keys(PROVIDERS) as Provider[],
  olderProviders: Object.keys(OLDER_PROVIDERS) as OlderProvider[],
};

export function toolsFolder(): string {
  return process.env.SUTURE_TOOLS_DIR ?? join(packageRoot(), ".rig", "env");
}

function pathFolders(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter(Boolean);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Looks on PATH, then among the tools that we installed. */
export function findProgram(name: string): string | undefined {
  return [...pathFolders(), join(toolsFolder(), "bin")].map((folder) => join(folder, name)).find(isExecutable);
}

/** The folder that holds a provider's versions, in our conda environment or in one on PATH. */
export function findProvider(name: Provider): string | undefined {
  return [toolsFolder(), ...pathFolders().map((folder) => dirname(folder))]
    .map((prefix) => providerFolder(prefix, name))
    .find((folder) => existsSync(folder));
}

/** The same for the major version before it. */
export function findOlderProvider(name: OlderProvider): string | undefined {
  const folder = providerFolder(olderPrefix(name), name);
  return existsSync(folder) ? folder : undefined;
}

function olderPrefix(name: OlderProvider): string {
  return `${toolsFolder()}-older-${name}`;
}

function providerFolder(prefix: string, name: Provider): string {
  return join(prefix, "plugins", "registry.terraform.io", "hashicorp", name);
}

export function requireProgram(name: Program): string {
  const found = findProgram(name);
  if (!found) throw howToInstall(PROGRAMS[name]);
  return found;
}

/** Installs whatever is missing, in one solve for each environment. */
export async function ensureTools(wanted: Toolset, onProgress: (message: string) => void = () => {}): Promise<void> {
  const packages = [
    ...wanted.programs.filter((name) => !findProgram(name)).flatMap((name) => PROGRAMS[name]),
    ...wanted.providers.filter((name) => !findProvider(name)).flatMap((name) => PROVIDERS[name]),
  ];
  if (packages.length > 0) await install(toolsFolder(), packages, onProgress);
  for (const name of wanted.olderProviders ?? []) {
    if (!findOlderProvider(name)) await install(olderPrefix(name), OLDER_PROVIDERS[name], onProgress);
  }
}

async function install(prefix: string, packages: string[], onProgress: (message: string) => void): Promise<void> {
  const installer = findProgram("micromamba") ?? findProgram("mamba") ?? findProgram("conda");
  if (!installer) throw howToInstall(packages, prefix);

  onProgress(`Installing ${packages.join(", ")} from conda-forge into ${prefix}`);
  const verb = existsSync(join(prefix, "conda-meta")) ? "install" : "create";
  const args = [verb, "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages];
  const { code } = await run(installer, args, { stdout: 2, stderr: 2 });
  if (code !== 0) throw new UserError(`${installer} could not install ${packages.join(", ")}.`, "unavailable");
}

function howToInstall(packages: string[], prefix = toolsFolder()): UserError {
  return new UserError(
    `These tools are missing: ${packages.join(", ")}. Install micromamba (https://mamba.readthedocs.io) or conda ` +
      `and run this again, or get them yourself with: ` +
      `micromamba create -p ${prefix} -c conda-forge ${packages.join(" ")}`,
    "unavailable",
  );
}
