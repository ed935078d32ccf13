import type { LoadedModule } from "../config/module-tree";
import { rangeOf, type Block } from "../syntax/nodes";
import type { Presence, StateObject } from "../types";
import type { Expansion } from "./expansion";
import { emptyScope } from "./expressions/scope";
import { ModuleInstance, type World } from "./module-instance";
import { Moves, printSegments, segmentsOf, type Segment } from "./moves";
import { homeFor, Resource } from "./resource";
import { joinMarks, NO_MARKS, type Marks } from "./values/provenance";
import type { Unknown } from "./values/value";

/** `marks` are those of the `count` or `for_each` that leaves an absent instance out. */
export type Lookup = Presence & { marks?: Marks; cause?: Unknown };

/** One expansion of a configuration into instances, with one set of doubted defaults. */
export class Pass {
  readonly root: ModuleInstance;
  readonly modules: ModuleInstance[] = [];
  readonly resources = new Map<string, Resource>();
  /** Why blocks have unknown instances. */
  readonly undecided: Unknown[] = [];
  private readonly moves: Moves;
  private readonly objects = new Map<string, StateObject>();
  private readonly supposed = new Map<string, Resource>();

  constructor(
    loaded: LoadedModule,
    world: Omit<World, "stateOf">,
    readonly state: StateObject[],
  ) {
    this.moves = new Moves(loaded, emptyScope(world.host));
    this.root = new ModuleInstance({ ...world, stateOf: (address) => this.objects.get(address) }, loaded);
    for (const object of state) this.objects.set(object.address, object);
    for (const object of state) {
      const address = printSegments(this.destination(object.address));
      if (!this.objects.has(address)) this.objects.set(address, object);
    }
    this.visit(this.root);
  }

  private visit(instance: ModuleInstance): void {
    this.modules.push(instance);
    const { module, children } = instance.loaded;
    const keysOf = (block: Block): Expansion["scopes"] => {
      const { scopes, unknown } = instance.expansion(block);
      if (unknown) this.undecided.push(unknown);
      return scopes;
    };
    for (const block of module.resources.values()) {
      if (block.name === "data") continue;
      for (const [key, scope] of keysOf(block)) {
        const resource = new Resource(instance, block, key, scope);
        this.resources.set(resource.address, resource);
      }
    }
    for (const [name, block] of module.calls) {
      if (typeof children.get(name) === "string") instance.host.run.reportUnread(instance.whyUnloaded(name), block);
      else for (const key of keysOf(block).keys()) this.visit(instance.child(name, key)!);
    }
  }

  /** After `moved` blocks, and Terraform's own move when a resource gains or loses `count`. */
  private destination(address: string): Segment[] {
    const segments = this.moves.apply(segmentsOf(address));
    const { name, key } = segments.at(-1)!;
    const loaded = segments
      .slice(0, -1)
      .reduce<LoadedModule | string | undefined>(
        (parent, step) =>
          typeof parent === "object" ? parent.children.get(step.name.slice("module.".length)) : undefined,
        this.root.loaded,
      );
    const block = typeof loaded === "object" && loaded.module.resources.get(name);
    if (!block || block.attributes.has("for_each") || (key !== undefined && key !== 0)) return segments;
    return [...segments.slice(0, -1), { name, key: block.attributes.has("count") ? 0 : undefined }];
  }

  /** Those that the code declares, and those of the state that it may declare. */
  possibleResources(): Resource[] {
    for (const { address } of this.state) this.find(address);
    return [...this.resources.values(), ...this.supposed.values()];
  }

  find(address: string): Lookup {
    const direct = this.moves.isEmpty && this.resources.get(address);
    if (direct) return { status: "declared", resource: direct };
    const segments = this.destination(address);
    const target = printSegments(segments);
    const resource = this.resources.get(target);
    // An object that is already there keeps its place, and the one that would have moved is left over.
    if (resource)
      return (this.objects.get(target)?.address ?? address) === address || !this.objects.has(address)
        ? { status: "declared", resource }
        : { status: "absent" };
    return this.search(segments, target);
  }

  dataSource(address: string): Resource | undefined {
    const segments = segmentsOf(address);
    const { name, key } = segments.at(-1)!;
    const owner = segments
      .slice(0, -1)
      .reduce<ModuleInstance | undefined>(
        (parent, step) => parent?.child(step.name.slice("module.".length), step.key),
        this.root,
      );
    const block = owner?.loaded.module.resources.get(name);
    const scope = block && owner!.expansion(block).scopes.get(key);
    return block?.name === "data" && scope ? new Resource(owner!, block, key, scope) : undefined;
  }

  private search(segments: Segment[], target: string): Lookup {
    let instance = this.root;
    let cause: Unknown | undefined;
    let marks = NO_MARKS;
    for (const { name, key } of segments) {
      const call = name.startsWith("module.") ? name.slice("module.".length) : undefined;
      const { module, unloaded, incomplete } = instance.loaded;
      const block = call ? module.calls.get(call) : module.resources.get(name);
      if (!block && unloaded) return { status: "unknown", reason: unloaded, unloaded: true };
      if (!block && incomplete) return { status: "unknown", reason: incomplete };
      if (!block) break;
      const expansion = instance.expansion(block);
      cause ??= expansion.unknown;
      if (!expansion.unknown && !expansion.scopes.has(key)) {
        marks = joinMarks(marks, expansion.from);
        break;
      }
      if (call) {
        const child = instance.child(call, key);
        if (!child) return { status: "unknown", reason: instance.whyUnloaded(call), unloaded: true };
        instance = child;
      } else if (cause) {
        const scope = expansion.scopes.get(key) ?? expansion.supposing(key);
        if (!this.supposed.has(target)) this.supposed.set(target, new Resource(instance, block, key, scope));
        return { status: "unknown", reason: cause.reason, resource: this.supposed.get(target), cause };
      }
    }
    const removal = this.moves.removal(segments);
    if (!removal) return { status: "absent", marks };
    const { node } = homeFor(instance, removal.block, { kind: "block", label: "removed" });
    return { status: "removed", destroy: removal.destroy, block: rangeOf(node) };
  }
}
