import type { SourceTree } from "../../../git/source-tree";
import { createHost } from "../eval/expressions/host";
import { emptyScope, type Scope } from "../eval/expressions/scope";
import { settingsOf } from "../eval/variables/variable-text";
import { blocksNamed, flagSetting, rangeOf, staticString, stringSetting, type Attribute } from "../syntax/nodes";
import type { BackendBlock, Configuration, ModuleSummary } from "../types";
import { buildModule, otherBlocks, readModuleFiles, type Module } from "./module";

export async function summarizeModule(tree: SourceTree, dir: string): Promise<ModuleSummary> {
  const module = buildModule(await readModuleFiles(tree, dir));
  const settings = otherBlocks(module, "terraform");
  return {
    dir,
    files: module.files.map(({ file }) => file.path),
    backend: backendOf(module, emptyScope(createHost([]))),
    requiredVersions: settings.flatMap(({ attributes }) => {
      const attribute = attributes.get("required_version");
      return attribute ? [{ constraint: staticString(attribute.value) ?? "", range: rangeOf(attribute) }] : [];
    }),
    requiredProviders: requiredProvidersOf(module),
    providers: [...module.providers.values()].map((block) => ({
      name: block.labels[0]!,
      alias: stringSetting(block, "alias"),
      version: stringSetting(block, "version"),
      range: rangeOf(block),
    })),
    moduleCalls: [...module.calls].map(([name, block]) => ({
      name,
      source: stringSetting(block, "source") ?? "",
      version: stringSetting(block, "version"),
      range: rangeOf(block),
    })),
    variables: [...module.variables].map(([name, block]) => ({
      name,
      required: !block.attributes.has("default"),
      sensitive: !!flagSetting(block, "sensitive"),
      range: rangeOf(block),
    })),
    resources: [...module.resources.keys()].filter((name) => !name.startsWith("data.")),
  };
}

/** The last one wins, which is an override file's. */
export function backendOf(module: Module, scope: Scope): BackendBlock | undefined {
  const block = otherBlocks(module, "terraform")
    .flatMap(({ blocks }) => blocks)
    .findLast(({ name }) => name === "backend" || name === "cloud");
  return block && { type: block.labels[0] ?? block.name, ...settingsOf(block, scope), range: rangeOf(block) };
}

/** From `required_providers`, and from the older `version` of a provider block. */
export function providerConstraintsOf(module: Module): Configuration["providerConstraints"] {
  // The last of a name wins, which is an override file's.
  const required = new Map(requiredProvidersOf(module).map((it) => [it.name, it]));
  const blocks = [...module.providers.values()].map((block) => ({
    name: block.labels[0]!,
    version: stringSetting(block, "version"),
  }));
  return [...required.values(), ...blocks].flatMap(({ name, version }) =>
    version ? [{ source: required.get(name)?.source ?? name, constraint: version }] : [],
  );
}

function requiredProvidersOf(module: Module): ModuleSummary["requiredProviders"] {
  return otherBlocks(module, "terraform")
    .flatMap((block) => blocksNamed(block, "required_providers"))
    .flatMap(({ attributes }) => [...attributes.values()].map(requirementOf));
}

function requirementOf(attribute: Attribute): ModuleSummary["requiredProviders"][number] {
  const { name, value } = attribute;
  const setting = (wanted: string) =>
    value.type === "object"
      ? staticString(value.items.find(({ key }) => staticString(key) === wanted)?.value)
      : undefined;
  return {
    name,
    source: setting("source"),
    version: setting("version") ?? staticString(value),
    range: rangeOf(attribute),
  };
}
