import { posix } from "node:path";
import { summarizeModule } from "../code/hcl/config/summary";
import type { ModuleSummary } from "../code/hcl/types";
import { parseModuleSource } from "../code/modules/source";
import { findRoots } from "../code/roots";
import type { AuditContext } from "./audit-context";
import { providerName } from "../terraform/provider-source";
import type { Place } from "./types";
import { type VersionFile, versionFilesFor } from "./version-files";

export interface Root {
  dir: string;
  /** The root module first, then the local modules that it reaches. */
  modules: [ModuleSummary, ...ModuleSummary[]];
  /** Where to point for something that the root lacks. */
  place: Place;
  requiredVersions: { constraint: string; place: Place }[];
  providers: Map<string, { constraints: string[]; place: Place }>;
  versionFiles: VersionFile[];
}

const SAMPLE_FOLDER = /(^|\/)((tests?|examples?)\/|(testdata|fixtures|__\w+__|\.\w[^/]*)(\/|$))/;

/** `alsoRoots` are folders that CI runs in, which are roots whatever they look like. */
export async function readRoots(
  audit: AuditContext,
  alsoRoots: string[] = [],
): Promise<{ roots: Root[]; units: string[] }> {
  const { tree } = audit;
  const all = await findRoots(tree);
  const samples = all.filter(({ dir, backend }) => !backend && SAMPLE_FOLDER.test(dir) && !alsoRoots.includes(dir));
  if (samples.length > 0) {
    audit.skip(
      undefined,
      `Taken for examples or test data, having no backend: ${samples.map(({ dir }) => dir).join(", ")}.`,
    );
  }
  const found = all.filter((root) => !samples.includes(root));
  const units = found.filter(({ kind }) => kind === "terragrunt").map(({ dir }) => dir);
  const hasCode = (dir: string) => tree.list(dir).some(({ name }) => /\.(tf|tofu)(\.json)?$/.test(name));
  // A new repository may have its settings and no resources yet.
  const bare =
    all.length > 0
      ? []
      : (await tree.files()).filter((file) => /^(?!(.*\/)?modules\/).*\.tf$/.test(file)).map(posix.dirname);
  const dirs = new Set([
    ...bare,
    ...found.map(({ dir }) => dir),
    ...alsoRoots.filter((dir) => !dir.startsWith("..") && hasCode(dir)),
  ]);
  const summaries = new Map<string, ModuleSummary | undefined>();
  const roots: Root[] = [];
  for (const dir of [...dirs].filter((it) => !units.includes(it)).sort()) {
    const reached = new Set([dir]);
    for (const folder of reached) {
      if (!summaries.has(folder))
        summaries.set(folder, await audit.attempt(folder, () => summarizeModule(tree, folder)));
      for (const { source } of summaries.get(folder)?.moduleCalls ?? []) {
        const parsed = parseModuleSource(source);
        const child = parsed.kind === "local" && tree.realPath(posix.join(folder, parsed.path));
        if (child && hasCode(child)) reached.add(child);
      }
    }
    const [own, ...others] = [...reached].map((folder) => summaries.get(folder));
    if (own) roots.push(describeRoot(audit, [own, ...others.filter((summary) => summary !== undefined)]));
  }
  return { roots, units };
}

function describeRoot(audit: AuditContext, modules: Root["modules"]): Root {
  const [own] = modules;
  const firstFile = own.files.find((file) => /(versions|main)\.tf$/.test(file)) ?? own.files[0] ?? own.dir;
  const place: Place = own.requiredProviders[0]?.range ?? own.backend?.range ?? { file: firstFile, line: 1 };
  const providers: Root["providers"] = new Map();
  for (const module of modules) {
    const implied = module.resources.map((address) => ({
      name: address.split(/[_.]/)[0]!,
      version: undefined,
      range: place,
    }));
    for (const { name, version, range } of [...module.requiredProviders, ...module.providers, ...implied]) {
      const source = providerName(module.requiredProviders.find((it) => it.name === name)?.source ?? name);
      if (/^(hashicorp|terraform\.io\/builtin)\/terraform$/.test(source)) continue;
      // `google_*` resources may belong to `google-beta`.
      if (range === place && source === "hashicorp/google" && providers.has("hashicorp/google-beta")) continue;
      if (!providers.has(source)) providers.set(source, { constraints: [], place: module === own ? range : place });
      if (version) providers.get(source)!.constraints.push(version);
    }
  }
  const requiredVersions = modules.flatMap((module) =>
    module.requiredVersions.map(({ constraint, range }) => ({ constraint, place: range })),
  );
  return { dir: own.dir, modules, place, requiredVersions, providers, versionFiles: versionFilesFor(audit, own.dir) };
}

export function rootLabel(dir: string): string {
  return dir === "." ? "the root module" : dir;
}
