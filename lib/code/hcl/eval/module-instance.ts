import type { SourceTree } from "../../../git/source-tree";
import { isSecretAttribute } from "../../../secrets/secret-names";
import { printKey, type InstanceKey } from "../../../terraform/address";
import type { LoadedModule } from "../config/module-tree";
import { flagSetting, type Block, type Expression, type Node, type SourceFile } from "../syntax/nodes";
import type { StateObject } from "../types";
import { answerOf } from "./data-sources/answer";
import { expand, gatherInstances, type Expansion } from "./expansion";
import { evaluate } from "./expressions/expression";
import { emptyScope, takeName, type Host, type Scope } from "./expressions/scope";
import { variableType } from "./expressions/type-constraint";
import { Resource } from "./resource";
import { convert } from "./values/convert";
import { derived, marked, NOWHERE, via, type Hop } from "./values/provenance";
import { stateValue } from "./values/state-value";
import { EvaluationError, mapping, spoiledBy, text, uncreated, unknown, type Value } from "./values/value";
import type { Input } from "./variables/inputs";

export const WORKING_DIRECTORY = "path.cwd";

/** What all the module instances of one evaluation share. */
export interface World {
  host: Host;
  tree: SourceTree;
  workspace: string;
  /** Of the root module, where Terraform runs in it. */
  folderName?: string;
  inputOf(name: string): Input | undefined;
  /** Root variables whose defaults the state contradicts. */
  doubted: ReadonlySet<string>;
  /** In a Terragrunt unit, what stands for a root module that is not in the repository. */
  unit?: { source?: Node; inputs?: Node; own: { file: SourceFile; inputs?: Expression } };
  /** By the address that the code gives it. */
  stateOf(address: string): StateObject | undefined;
}

export interface Call {
  parent: ModuleInstance;
  name: string;
  block: Block;
  /** The caller's scope, with this instance's `each` or `count`. */
  scope: Scope;
}

/** Evaluates the named values of one instance of a module, each once and only when asked. */
export class ModuleInstance implements Scope {
  readonly host: Host;
  private readonly values = new Map<string, Value | null>();
  private readonly expansions = new Map<Block, Expansion | null>();
  private readonly children = new Map<string, ModuleInstance>();

  constructor(
    readonly world: World,
    readonly loaded: LoadedModule,
    readonly address = "",
    readonly call?: Call,
  ) {
    this.host = world.host;
  }

  /** The nearest call that is in the repository, when this module is not. */
  get anchor(): Call | undefined {
    return this.loaded.outside ? (this.call?.parent.anchor ?? this.call) : undefined;
  }

  /** What gives this module its inputs: its call, or the unit that names it as its source. */
  get caller(): Hop | undefined {
    const {
      call,
      world: { unit },
    } = this;
    if (call) return { kind: "module-call", label: `module.${call.name}`, node: call.block };
    return unit?.source && { kind: "module-call", label: "inputs", node: unit.inputs ?? unit.source };
  }

  /** The call in the root module that leads here. */
  get outermostCaller(): Hop | undefined {
    return this.call && (this.call.parent.outermostCaller ?? this.caller);
  }

  qualify(name: string): string {
    return this.address ? `${this.address}.${name}` : name;
  }

  resolve(root: string, steps: (string | Value)[]): Value {
    const name = takeName(root, steps);
    if (root === "var") return this.variable(name);
    if (root === "local") return this.local(name);
    if (root === "module") return this.moduleValue(name, steps);
    if (root === "data") return this.resource(`data.${name}.${takeName(root, steps)}`);
    if (root === "ephemeral") return unknown("an ephemeral value is never stored", derived([], { sensitive: true }));
    if (root === "path" && name === "cwd") return this.workingDirectory();
    if (root === "path") return text(name === "module" ? this.loaded.path : ".");
    if ((root === "terraform" || root === "tofu") && name === "workspace") return text(this.world.workspace);
    if (["terraform", "tofu", "self"].includes(root)) return unknown(`${root}.${name} depends on the run`);
    return this.resource(`${root}.${name}`);
  }

  expansion(block: Block): Expansion {
    let expansion = this.expansions.get(block);
    if (expansion === null)
      throw new EvaluationError(`the instances of ${block.labels.join(".")} depend on themselves`);
    if (!expansion) {
      this.expansions.set(block, null);
      try {
        this.expansions.set(block, (expansion = expand(block, this)));
      } finally {
        if (!expansion) this.expansions.delete(block);
      }
    }
    return expansion;
  }

  /** Undefined when the module could not be loaded. The key need not be a known one. */
  child(name: string, key: InstanceKey | undefined): ModuleInstance | undefined {
    const [loaded, block] = [this.loaded.children.get(name), this.loaded.module.calls.get(name)];
    if (typeof loaded !== "object" || !block) return undefined;
    const address = this.qualify(`module.${name}${printKey(key)}`);
    if (!this.children.has(address)) {
      const expansion = this.expansion(block);
      const scope = expansion.scopes.get(key) ?? expansion.supposing(key);
      this.children.set(address, new ModuleInstance(this.world, loaded, address, { parent: this, name, block, scope }));
    }
    return this.children.get(address);
  }

  whyUnloaded(name: string): string {
    return `${this.qualify(`module.${name}`)} could not be loaded: ${this.loaded.children.get(name)}`;
  }

  variable(name: string): Value {
    const block = this.loaded.module.variables.get(name) ?? undeclared(`var.${name}`);
    const isSecret = flagSetting(block, "sensitive") || flagSetting(block, "ephemeral");
    const value = this.host.run.once(this.values, `var.${name}`, block, () => {
      const constants = emptyScope(this.host);
      const type = variableType(block, constants);
      const takesText = !block.attributes.has("type") || /^(string|number|bool)$/.test(type.kind);
      const given = this.call ? this.argument(this.call, name) : this.world.inputOf(name)?.(constants, takesText);
      const isRefused = given?.kind === "null" && flagSetting(block, "nullable") === false;
      const chosen = given && !isRefused ? given : marked(this.fallback(name, block), given?.from ?? NOWHERE);
      if (isSecret) this.host.run.secrets.push(chosen);
      return convert(chosen, type);
    });
    return isSecret ? marked(value, { sensitive: true }) : value;
  }

  /** Its last name is the root's folder unless the run used `-chdir`, so that is doubted as a default is. */
  private workingDirectory(): Value {
    const { folderName, doubted } = this.world;
    const path = unknown(`${WORKING_DIRECTORY} depends on the run`);
    if (!folderName || doubted.has(WORKING_DIRECTORY)) return path;
    return {
      ...path,
      basename: marked(text(folderName), { sensitive: false, defaults: new Set([WORKING_DIRECTORY]) }),
    };
  }

  private argument({ block, scope }: Call, name: string): Value | undefined {
    const node = block.attributes.get(name);
    const value = node && this.host.run.guard(name, node, () => evaluate(node.value, scope));
    return value && via(value, { kind: "module-input", label: `var.${name}`, node });
  }

  private fallback(name: string, block: Block): Value {
    const label = `var.${name}`;
    const node = block.attributes.get("default");
    if (!node) return unknown(`${this.qualify(label)} has no value`, NOWHERE, this.call ? [] : [name]);
    const hop: Hop = { kind: "variable-default", label, node, leftOutBy: this.caller };
    let value = via(evaluate(node.value, emptyScope(this.host)), hop);
    const { anchor } = this;
    const inputs = (node.file.outside || this.loaded.pinned) && !this.call && this.world.unit?.inputs;
    if (inputs) value = via(value, { kind: "module-call", label: "inputs", node: inputs });
    if (anchor) return via(value, { kind: "module-call", label: `module.${anchor.name}`, node: anchor.block });
    if (this.call) return value;
    if (this.world.doubted.has(name)) {
      return unknown(`the default of ${label} disagrees with the state, so it may be set elsewhere`, NOWHERE, [name]);
    }
    return marked(value, { sensitive: false, defaults: new Set([name]) });
  }

  local(name: string): Value {
    const label = `local.${name}`;
    const node = this.loaded.module.locals.get(name) ?? undeclared(label);
    return this.host.run.once(this.values, label, node, () =>
      via(evaluate(node.value, this), { kind: "local", label, node }),
    );
  }

  output(name: string): Value {
    const label = `module.${this.call?.name}.${name}`;
    const block = this.loaded.module.outputs.get(name);
    const node = block?.attributes.get("value") ?? undeclared(label);
    return this.host.run.once(this.values, `output.${name}`, node, () => {
      const value = via(evaluate(node.value, this), { kind: "module-output", label, node });
      if (!flagSetting(block, "sensitive")) return value;
      this.host.run.secrets.push(value);
      return marked(value, { sensitive: true });
    });
  }

  /** Two modules may feed each other, so a reference to one output must not evaluate the others. */
  private moduleValue(name: string, steps: (string | Value)[]): Value {
    const block = this.loaded.module.calls.get(name) ?? undeclared(`module.${name}`);
    const loaded = this.loaded.children.get(name);
    if (typeof loaded !== "object") return unknown(this.whyUnloaded(name));
    const expansion = this.expansion(block);
    if (expansion.unknown) return spoiledBy([expansion.unknown]);
    const step = steps[expansion.mode === "single" ? 0 : 1];
    const only = typeof step === "string" && loaded.module.outputs.has(step) ? step : undefined;
    return this.host.run.once(this.values, `module.${name}${only ? `.${only}` : ""}`, block, () =>
      gatherInstances(expansion, (key) => {
        const child = this.child(name, key)!;
        return mapping(
          "object",
          (only ? [only] : [...loaded.module.outputs.keys()]).map((output) => [output, child.output(output)]),
        );
      }),
    );
  }

  private resource(name: string): Value {
    const block = this.loaded.module.resources.get(name) ?? undeclared(name);
    return this.host.run.once(this.values, name, block, () =>
      gatherInstances(this.expansion(block), (key) => {
        const address = this.qualify(name + printKey(key));
        const object = this.world.stateOf(address);
        const isSecret = (attribute: string) => isSecretAttribute(block.labels[0]!, [attribute]);
        if (block.name !== "data") return object ? stateValue(object, isSecret) : uncreated(address);
        const remembered = object ? stateValue(object, isSecret) : unknown(`${address} is not in the state`);
        const source = new Resource(this, block, key, this.expansion(block).scopes.get(key)!);
        return this.host.run.guard(name, block, () => answerOf(source, address, object?.attributes, remembered));
      }),
    );
  }
}

function undeclared(name: string): never {
  throw new EvaluationError(`${name} is not declared`);
}
