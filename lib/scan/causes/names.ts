/**
 * The declarations that some values depend on, by name: `var.size`, `local.tags`, `aws_instance.web`. Names are not
 * told apart by module, which can only add to them.
 */
import { createHost } from "../../code/hcl/eval/expressions/host";
import { tryReference } from "../../code/hcl/eval/expressions/reference";
import { emptyScope } from "../../code/hcl/eval/expressions/scope";
import { childrenOf, staticString } from "../../code/hcl/syntax/nodes";
import type { Attribute, Block, Body, Expression } from "../../code/hcl/syntax/nodes";
import type { ParsedFile } from "../../code/hcl/syntax/parse";

interface Declaration {
  matters(has: (name: string) => boolean): boolean;
  /** Its name and its source. */
  text(): string;
  /** The names that it refers to. `local.*` stands for every local. */
  uses(): string[];
}

/** Used by code whose inputs cannot be listed. */
export const ANYTHING = "*";
/** Every `provider` block. */
export const PROVIDERS = "providers";

const CALL_SETTINGS = ["source", "version", "count", "for_each", "providers"];
const RESOURCE_SETTINGS = ["count", "for_each", "provider", "lifecycle"];
/** No value is computed from these. */
const INERT_BLOCKS = ["terraform", "import", "check"];

/** One argument or nested block of a resource, or else all of them. */
export function argumentName(resource: string, argument: string | number = "*"): string {
  return `${resource}/${argument}`;
}

export class Names {
  private readonly names: Set<string>;
  // The older side of one edit is often the newer side of the next.
  private readonly texts = new WeakMap<Body, string>();

  /** Adds to `names` all that they depend on in `files`. */
  constructor(files: ParsedFile[], names: Iterable<string>) {
    this.names = new Set(names);
    const waiting = new Set(files.flatMap(declarationsIn));
    for (let size = -1; size !== this.names.size;) {
      size = this.names.size;
      for (const declaration of waiting) {
        if (!declaration.matters(this.has)) continue;
        waiting.delete(declaration);
        for (const name of declaration.uses()) this.names.add(name);
      }
    }
    // JSON syntax hides references in strings.
    if (files.some(({ file }) => file.isJson)) this.names.add(ANYTHING);
  }

  /** False when any declaration may matter. Whether `path.cwd` is trusted depends on every resource. */
  get isComplete(): boolean {
    return !this.has(ANYTHING) && !this.has("path.cwd");
  }

  /** All that a piece of code, or of a variable file, says about these names. */
  textIn(body: Body): string {
    if (!this.texts.has(body)) {
      const relevant = declarationsIn(body).filter(({ matters }) => matters(this.has));
      this.texts.set(body, JSON.stringify(relevant.map(({ text }) => text())));
    }
    return this.texts.get(body)!;
  }

  private readonly has = (name: string): boolean =>
    this.names.has(name) || this.names.has(`${name.split(".", 1)[0]}.*`);
}

function declarationsIn({ attributes, blocks }: Body): Declaration[] {
  const inputs = [...attributes.values()].map((input) => declared(input, `var.${input.name}`));
  return [...inputs, ...blocks.flatMap(declarationsOf)];
}

function declarationsOf(block: Block): Declaration[] {
  const label = block.labels.join(".");
  switch (block.name) {
    case "resource":
      return resourceDeclarations(block, label);
    case "module":
      return callDeclarations(block, `module.${label}`);
    case "variable":
      return [declared(block, `var.${label}`)];
    case "data":
    case "ephemeral":
    case "output":
      return [declared(block, `${block.name}.${label}`)];
    case "provider":
      return [declared(block, PROVIDERS)];
    case "locals":
      return [...block.attributes.values()].map((local) => declared(local, `local.${local.name}`));
    case "moved":
    case "removed": {
      const names = namesMoved(block);
      return [{ ...declared(block), matters: (has) => names.some(has), uses: () => names }];
    }
    default:
      // Whatever is not known here always matters.
      return INERT_BLOCKS.includes(block.name) ? [] : [declared(block)];
  }
}

/** It matters when all of `names` do. */
function declared(node: Attribute | Block, ...names: string[]): Declaration {
  return {
    matters: (has) => names.every(has),
    text: () => `${names.join()} ${node.file.text.slice(node.start, node.end)}`,
    uses: () => expressionsIn(node).flatMap(namesUsed),
  };
}

/** That a block of this name exists, whatever it holds. */
function heading(name: string, uses: string[] = []): Declaration {
  return { matters: (has) => has(name), text: () => name, uses: () => uses };
}

/** A reference to a resource reads the state, so an argument matters only where it is asked about. */
function resourceDeclarations(block: Block, name: string): Declaration[] {
  const items = itemsOf(block).map((item): Declaration => {
    if (RESOURCE_SETTINGS.includes(item.name)) return declared(item, name);
    const own = argumentName(name, "labels" in item && item.name === "dynamic" ? item.labels[0] : item.name);
    return { ...declared(item, own), matters: (has) => has(own) || has(argumentName(name)) };
  });
  return [heading(name), ...items];
}

/** An argument matters only if its variable does. */
function callDeclarations(block: Block, name: string): Declaration[] {
  const isComputed = ["source", "version"].some((key) => {
    const value = block.attributes.get(key)?.value;
    return value && staticString(value) === undefined;
  });
  const isSetting = (item: Attribute | Block) => "labels" in item || CALL_SETTINGS.includes(item.name);
  return [
    heading(name, isComputed ? [ANYTHING] : []),
    ...itemsOf(block).map((item) =>
      isSetting(item) ? declared(item, name) : declared(item, name, `var.${item.name}`),
    ),
  ];
}

/** Each pair of words in both addresses, which covers every module and resource that they name. */
function namesMoved({ attributes }: Block): string[] {
  return ["from", "to"].flatMap((side) => {
    const steps = tryReference(attributes.get(side)?.value, emptyScope(createHost([]))) ?? [];
    const words = steps.filter((step) => typeof step === "string");
    return words.slice(0, -1).map((word, at) => words.slice(at, at + (word === "data" ? 3 : 2)).join("."));
  });
}

function itemsOf({ attributes, blocks }: Block): (Attribute | Block)[] {
  return [...attributes.values(), ...blocks];
}

function expressionsIn(node: Attribute | Block): Expression[] {
  return "value" in node ? [node.value] : itemsOf(node).flatMap(expressionsIn);
}

function namesUsed(expression: Expression): string[] {
  const steps: string[] = [];
  let root = expression;
  for (; root.type === "attribute"; root = root.target) steps.unshift(root.name);
  if (root.type !== "variable") return childrenOf(root).flatMap(namesUsed);
  const length = root.name === "data" || root.name === "ephemeral" ? 2 : 1;
  const name = [root.name, ...(steps.length < length ? ["*"] : steps.slice(0, length))].join(".");
  return root.name === "module" ? [name, `output.${steps[1] ?? "*"}`] : [name];
}
