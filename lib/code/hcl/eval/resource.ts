import { getOrAdd } from "../../../base/maps";
import { printKey, type InstanceKey } from "../../../terraform/address";
import type { Way, WayOptions, Wish } from "../rewrite";
import {
  blocksNamed,
  flagSetting,
  rangeOf,
  staticString,
  type Block,
  type Expression,
  type Node,
} from "../syntax/nodes";
import type { DeclaredProvider, DeclaredResource, Range, Step, ValuePath } from "../types";
import { EvaluatedBody } from "./declared-body";
import { expand } from "./expansion";
import { evaluateBody } from "./expressions/body";
import { tryReference } from "./expressions/reference";
import type { Scope } from "./expressions/scope";
import type { ModuleInstance } from "./module-instance";
import { waysFor } from "./reverse/body";

const RESOURCE_META = new Set([
  "count",
  "for_each",
  "provider",
  "depends_on",
  "lifecycle",
  "provisioner",
  "connection",
]);
const PROVIDER_META = new Set(["alias", "version", "for_each"]);

/** Where to point for a block of this module: at the block, or at what brought it into the repository's code. */
export function homeFor(
  owner: ModuleInstance,
  block: Block,
  step: Omit<Step, "range">,
): { node: Node; step: Omit<Step, "range"> } {
  if (!block.file.outside) return { node: block, step };
  if (block.file.generator) return { node: block.file.generator, step };
  const { anchor, world } = owner;
  if (anchor && !anchor.block.file.outside)
    return { node: anchor.block, step: { kind: "module-call", label: `module.${anchor.name}` } };
  return { node: world.unit?.source ?? block, step: { kind: "module-call", label: "terraform.source" } };
}

export class Provider extends EvaluatedBody implements DeclaredProvider {
  readonly name: string;
  readonly alias?: string;

  constructor(
    private readonly owner: ModuleInstance,
    key: string,
    private readonly block: Block,
    scope: Scope = owner,
  ) {
    super(
      () => evaluateBody(block, scope, PROVIDER_META),
      homeFor(owner, block, { kind: "provider", label: `provider.${key}` }),
      owner.world.tree,
    );
    [this.name = key, this.alias] = key.split(".");
  }

  ways(wish: Wish, options?: WayOptions): Way[] {
    return waysFor({ owner: this.owner, block: this.block }, wish, options);
  }
}

export class Resource extends EvaluatedBody implements DeclaredResource {
  readonly address: string;
  readonly type: string;
  readonly name: string;
  readonly module: string;
  readonly block: Range;
  readonly call?: Range;
  private ignored?: string[][];

  constructor(
    readonly owner: ModuleInstance,
    readonly code: Block,
    private readonly key: InstanceKey | undefined,
    private readonly scope: Scope,
  ) {
    const label = code.labels.join(".");
    const address = owner.qualify(label + printKey(key));
    const home = homeFor(owner, code, { kind: "block", label });
    const caller = owner.outermostCaller;
    super(
      () => evaluateBody(code, scope, RESOURCE_META),
      { ...home, caller },
      owner.world.tree,
      owner.world.stateOf(address)?.attributes,
    );
    [this.type = "", this.name = ""] = code.labels;
    this.address = address;
    this.module = owner.address;
    this.block = rangeOf(home.node);
    if (caller?.node && !caller.node.file.outside) this.call = rangeOf(caller.node);
  }

  ways(wish: Wish, options?: WayOptions): Way[] {
    return waysFor({ owner: this.owner, block: this.code, key: this.key }, wish, options);
  }

  get preventDestroy(): boolean {
    const [lifecycle] = blocksNamed(this.code, "lifecycle");
    // One that is computed, as OpenTofu allows, counts as set.
    return flagSetting(lifecycle, "prevent_destroy") ?? !!lifecycle?.attributes.has("prevent_destroy");
  }

  ignores(path: ValuePath): boolean {
    this.ignored ??= ignoredPaths(
      blocksNamed(this.code, "lifecycle")[0]?.attributes.get("ignore_changes")?.value,
      this.scope,
    );
    return this.ignored.some((prefix) => prefix.every((step, at) => at < path.length && String(path[at]) === step));
  }

  get provider(): Provider | undefined {
    const chosen = this.code.attributes.get("provider")?.value;
    return chosen ? providerAt(this.owner, chosen, this.scope) : findProvider(this.owner, this.type.split("_")[0]!);
  }
}

function ignoredPaths(expression: Expression | undefined, scope: Scope): string[][] {
  if (!expression) return [];
  if (expression.type !== "tuple" || expression.items.some((item) => staticString(item) === "*")) return [[]];
  return expression.items.flatMap((item) => {
    const steps = tryReference(item, scope);
    return steps ? [steps.map((step) => (typeof step === "string" ? step : String(step.key)))] : [];
  });
}

function providerAt(module: ModuleInstance, reference: Expression, scope: Scope): Provider | undefined {
  const steps = tryReference(reference, scope);
  const instance = steps?.find((step) => typeof step === "object")?.key;
  return steps && findProvider(module, steps.filter((step) => typeof step === "string").join("."), instance);
}

const providers = new WeakMap<ModuleInstance, Map<string, Provider | undefined>>();

/** `instance` is a key of OpenTofu's `for_each` on a provider. */
export function findProvider(module: ModuleInstance, key: string, instance?: InstanceKey): Provider | undefined {
  const known = getOrAdd(providers, module, () => new Map());
  return getOrAdd(known, key + printKey(instance), () => resolveProvider(module, key, instance));
}

function resolveProvider(module: ModuleInstance, key: string, instance?: InstanceKey): Provider | undefined {
  const block = module.loaded.module.providers.get(key);
  // An empty block only says that the caller passes this provider.
  const isPlaceholder =
    block?.blocks.length === 0 && [...block.attributes.keys()].every((name) => PROVIDER_META.has(name));
  const { call } = module;
  if (block && !(call && isPlaceholder)) {
    const { scopes, supposing } = expand(block, module);
    return new Provider(module, key, block, scopes.get(instance) ?? supposing(instance));
  }
  if (!call) return undefined;
  const passed = call.block.attributes.get("providers")?.value;
  const item =
    passed?.type === "object"
      ? passed.items.find((entry) => tryReference(entry.key, call.scope)?.join(".") === key)
      : undefined;
  return item
    ? providerAt(call.parent, item.value, call.scope)
    : key.includes(".")
      ? undefined
      : findProvider(call.parent, key);
}
