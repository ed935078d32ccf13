/** Names the adopted resources and writes a file for each, with its parts. */
import { posix } from "node:path";
import { type Arguments, printBlock, printValue, reference } from "../../../../code/hcl/edit/print";
import type { StateInstance } from "../../../../terraform/state";
import { instanceAt, type Patched } from "../proof/provider-checks";
import { type References, referencesAt } from "../write/references";
import type { Adopted, NewResource } from "./types";

export interface AdoptedFile {
  adopted: Adopted;
  file: string;
  /** The parent first. */
  resources: (NewResource & { address: string })[];
}

export const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_")
    .replace(/^_|_$/g, "")
    .slice(0, 60);

export function nameFiles({ planning: { state }, code, evaluation }: Patched, all: Adopted[]): AdoptedFile[] {
  const { tree, dir, blocks } = code.configuration;
  const addresses = [...blocks, ...evaluation.resources.keys(), ...state.instances.keys()];
  const taken = new Set(addresses.map((address) => address.split("[")[0]));
  const fileFor = (type: string, name: string): string => posix.join(dir, `${type}_${name}.tf`);
  const files = new Set<string>();
  const claim = (type: string, first: string): string => {
    const isTaken = (name: string): boolean =>
      taken.has(`${type}.${name}`) || files.has(fileFor(type, name)) || Boolean(tree.realPath(fileFor(type, name)));
    let name = first;
    for (let count = 2; isTaken(name); count++) name = `${first}_${count}`;
    taken.add(`${type}.${name}`);
    return name;
  };
  return all.map((adopted) => {
    const { resource, parts } = adopted;
    const stem = slug(adopted.name);
    // Terraform would take a file whose name ends in _override for an override.
    const name = claim(resource.type, /^[a-z]/.test(stem) && !stem.endsWith("override") ? stem : `adopted_${stem}_1`);
    const file = fileFor(resource.type, name);
    files.add(file);
    const named = parts.map((part) => {
      const own = claim(part.type, [name, slug(part.label ?? "")].filter(Boolean).join("_"));
      return { ...part, address: `${part.type}.${own}` };
    });
    return { adopted, file, resources: [{ ...resource, address: `${resource.type}.${name}` }, ...named] };
  });
}

interface Printed extends Pick<NewResource, "type" | "importId" | "blocks"> {
  name: string;
  body: Arguments;
  provider?: string;
  ignoreChanges?: string[];
}

/** An import block, and the resource that it fills. */
export function printImported({ type, name, importId, body, blocks, provider, ignoreChanges = [] }: Printed): string {
  const lines = printBlock("resource", [type, name], body, blocks).trimEnd().replace(/\{\}$/, "{\n}").split("\n");
  if (provider) lines.splice(1, 0, `  provider = ${provider}`, "");
  if (ignoreChanges.length > 0)
    lines.splice(-1, 0, "", "  lifecycle {", `    ignore_changes = [${ignoreChanges.join(", ")}]`, "  }");
  return `import {\n  to = ${type}.${name}\n  id = ${printValue(importId)}\n}\n\n${lines.join("\n")}\n`;
}

export function printFile({ adopted, resources }: AdoptedFile, referencesOf: (address: string) => References): string {
  const provider = adopted.providerKey.includes(".") ? adopted.providerKey : undefined;
  const texts = resources.map(({ type, address, importId, body, blocks, ignoreChanges, parent }) => {
    const own = body(referencesOf(address));
    const link: Arguments = parent ? { [parent[0]]: reference(`${resources[0]!.address}.${parent[1]}`) } : {};
    const first = { ...(parent && "region" in own && { region: own.region! }), ...link };
    const name = address.slice(type.length + 1);
    return printImported({
      type,
      name,
      importId,
      provider,
      blocks,
      ignoreChanges,
      body: { ...first, ...own, ...link },
    });
  });
  return texts.join("\n");
}

/**
 * References to what the stack has and to the other adopted resources. `evaluation` must declare them all. Of two that
 * name each other, the later one keeps the literal, since Terraform refuses a cycle.
 */
export function referencesAmong(patched: Patched, files: AdoptedFile[]): (address: string) => References {
  const { state } = patched.planning;
  const added = files.flatMap(({ adopted: { live, providerKey }, resources: [parent] }): StateInstance[] =>
    live ? [{ ...instanceAt(parent!.address, providerKey, patched), attributes: live, dependencies: [] }] : [],
  );
  const instances = new Map([...state.instances, ...added.map((one) => [one.address, one] as const)]);
  return (address) => {
    const feeds = added.find((one) => one.address === address);
    const find = referencesAt(patched.evaluation, { ...state, instances }, { module: "", feeds });
    return (text, argument) => {
      const expression = find(text, argument);
      const owner = added.find((one) => expression?.startsWith(`${one.address}.`));
      if (!owner || !feeds) return expression;
      for (const user of added.filter((one) => one === feeds || one.dependencies.includes(feeds.block)))
        user.dependencies = [...user.dependencies, owner.block, ...owner.dependencies];
      return expression;
    };
  };
}
