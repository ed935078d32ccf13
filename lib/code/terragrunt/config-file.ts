import { posix } from "node:path";
import { evaluateBody } from "../hcl/eval/expressions/body";
import { evaluate } from "../hcl/eval/expressions/expression";
import { takeName, type Host, type Scope } from "../hcl/eval/expressions/scope";
import { FUNCTIONS } from "../hcl/eval/functions";
import { elementOf, marked, via } from "../hcl/eval/values/provenance";
import {
  EvaluationError,
  fromJson,
  isMapping,
  mapping,
  spoiledBy,
  unknown,
  unknownIn,
  type Value,
} from "../hcl/eval/values/value";
import {
  blocksNamed,
  childrenOf,
  sourceError,
  staticString,
  stringSetting,
  type Attribute,
  type Block,
  type Body,
  type Expression,
  type Node,
} from "../hcl/syntax/nodes";
import type { ParsedFile } from "../hcl/syntax/parse";
import type { UnitContext } from "./context";
import { terragruntFunctions } from "./functions";
import { mergeIncluded } from "./merge";

interface Include {
  name: string;
  file: ConfigFile;
  strategy: string;
}

/** One Terragrunt file, as a scope. An included file sees the folder of the unit that includes it. */
export class ConfigFile implements Scope {
  readonly host: Host;
  /** What `get_terragrunt_dir()` gives. */
  readonly dir: string;
  private readonly values = new Map<string, Value | null>();
  private included?: Include[];

  constructor(
    readonly context: UnitContext,
    readonly path: string,
    readonly body: ParsedFile,
    private readonly child?: ConfigFile,
  ) {
    this.dir = child?.dir ?? posix.dirname(path);
    const { host, paths } = context;
    const beside = (given: string) => paths.absolute(given, posix.dirname(path));
    this.host = {
      run: host.run,
      functions: new Map([...FUNCTIONS, ...Object.entries(terragruntFunctions(this))]),
      readFile: (given) => host.readFile(beside(given)),
      listFiles: (given) => host.listFiles(beside(given)),
    };
  }

  get includes(): Include[] {
    if (!this.included) {
      this.included = [];
      if (!this.child) this.included = blocksNamed(this.body, "include").map((block) => this.include(block));
    }
    return this.included;
  }

  /** The files that make up the configuration, weakest first. */
  get layers(): ConfigFile[] {
    return [...this.includes.filter(({ strategy }) => strategy !== "no_merge").map(({ file }) => file), this];
  }

  includeDir(name?: string): string {
    const parent = this.child
      ? this
      : (this.includes.find((include) => include.name === name) ?? this.includes[0])?.file;
    return posix.dirname((parent ?? this).path);
  }

  resolve(root: string, steps: (string | Value)[]): Value {
    if (root === "local") return steps.length > 0 ? this.local(takeName(root, steps)) : this.locals();
    if (root === "dependency") return this.dependency(takeName(root, steps));
    if (root !== "include") return unknown(`Suture does not evaluate Terragrunt's ${root}`);
    const name = this.includes[0]?.name === "" ? "" : takeName(root, steps);
    const include = this.includes.find((candidate) => candidate.name === name);
    if (!include) throw new EvaluationError(`include.${name} is not declared`);
    return include.file.asValue(steps[0]);
  }

  setting(body: Body | undefined, name: string): Value | undefined {
    const node = body?.attributes.get(name);
    return node && this.host.run.guard(name, node, () => evaluate(node.value, this));
  }

  /** What `read_terragrunt_config` and an exposed include give. With `only`, nothing else is evaluated. */
  asValue(only?: string | Value): Value {
    const block = (name: string) => {
      const [found] = blocksNamed(this.body, name);
      return found ? evaluateBody({ attributes: found.attributes, blocks: [] }, this) : this.setting(this.body, name);
    };
    const labelled = (name: string, valueOf: (block: Block) => Value) =>
      mapping(
        "object",
        blocksNamed(this.body, name).map((found) => [found.labels[0] ?? "", valueOf(found)]),
      );
    const parts: Record<string, () => Value | undefined> = {
      locals: () => this.locals(),
      inputs: () => this.inputs(),
      terraform: () => block("terraform"),
      remote_state: () => block("remote_state"),
      generate: () => labelled("generate", (found) => evaluateBody(found, this)),
      dependency: () => labelled("dependency", (found) => this.dependency(found.labels[0] ?? "")),
    };
    const names = typeof only === "string" && Object.hasOwn(parts, only) ? [only] : Object.keys(parts);
    return this.host.run.once(
      this.values,
      `${this.path} (${names.join(", ")})`,
      { file: this.body.file, start: 0, end: 0 },
      () => {
        const entries = names.flatMap((name) =>
          [parts[name]!()].flatMap((value): [string, Value][] => (value ? [[name, value]] : [])),
        );
        return { ...mapping("object", entries), lacking: "Suture does not read that part of a Terragrunt file" };
      },
    );
  }

  /** With those of its includes. */
  inputs(): Value {
    const merged = this.includes.filter(({ strategy }) => strategy !== "no_merge");
    return merged.reduceRight(
      (own, { file, strategy }) => mergeIncluded(file.inputs(), own, strategy === "deep", this.host),
      this.ownInputs(),
    );
  }

  private ownInputs(): Value {
    const attribute = this.body.attributes.get("inputs");
    if (!attribute) return mapping("object", []);
    return this.host.run.once(this.values, "inputs", attribute, () => {
      const value = evaluate(attribute.value, this);
      const traced = (entries: Iterable<[string, Value]>) =>
        [...entries].map(([name, entry]): [string, Value] => {
          const node = itemNamed(attribute.value, name) ?? attribute;
          return [name, via(elementOf(value, entry), { kind: "terragrunt-input", label: `var.${name}`, node })];
        });
      if (value.kind === "unknown") return { ...spoiledBy([value]), partial: new Map(traced(value.partial ?? [])) };
      if (!isMapping(value)) throw new EvaluationError("a map is required");
      return mapping("object", traced(value.entries));
    });
  }

  private localAttributes(): Attribute[] {
    return blocksNamed(this.body, "locals").flatMap(({ attributes }) => [...attributes.values()]);
  }

  private locals(): Value {
    return mapping(
      "object",
      this.localAttributes().map(({ name }) => [name, this.local(name)]),
    );
  }

  private local(name: string): Value {
    const label = `local.${name}`;
    const node = this.localAttributes().find((attribute) => attribute.name === name);
    if (!node) throw new EvaluationError(`${label} is not declared`);
    return this.host.run.once(this.values, label, node, () =>
      via(evaluate(node.value, this), { kind: "local", label, node }),
    );
  }

  /** `mock_outputs` are made-up values, so where Terragrunt would use them the outputs are unknown. */
  private dependency(name: string): Value {
    const declarations = (this.child ?? this).layers.flatMap((file) =>
      blocksNamed(file.body, "dependency").flatMap((block) => (block.labels[0] === name ? [{ file, block }] : [])),
    );
    const { file, block } = declarations.findLast((found) => found.block.attributes.has("config_path")) ?? {};
    if (!file || !block) return unknown(`dependency.${name} is not declared`);
    return this.host.run.once(this.values, `dependency.${name}`, block, () => {
      const path = file.setting(block, "config_path")!;
      if (path.kind !== "string") return spoiledBy([path]);
      const { paths, needed, outputs } = this.context;
      const named = paths.inTree(path.value, this.dir).replace(/\/[^/]+\.hcl$/, "");
      const dir = paths.tree.realPath(named) ?? named;
      const isOff = (setting: string, off: boolean) => {
        const value = file.setting(block, setting);
        return !!value && (value.kind !== "bool" || value.value === off);
      };
      const found =
        isOff("skip_outputs", true) || isOff("enabled", false) ? undefined : needed.add(dir) && outputs.get(dir);
      if (!found) return unknown(`the outputs of ${dir} are not at hand`);
      const entries = Object.entries(found).map(([output, { value, sensitive = false }]): [string, Value] => [
        output,
        marked(fromJson(value, true), { sensitive }),
      ]);
      const all = { ...mapping("object", entries), lacking: `the state of ${dir} lacks that output` };
      return marked(
        {
          ...mapping("object", [
            ["outputs", all],
            ["config_path", path],
          ]),
          lacking: "Suture reads only a dependency's outputs",
        },
        path.from,
      );
    });
  }

  private include(block: Block): Include {
    const value = this.setting(block, "path");
    if (value?.kind !== "string") {
      throw sourceError(
        block,
        `The include's path is not known: ${(value && unknownIn(value))?.reason ?? "it is not a string"}.`,
      );
    }
    const path = this.context.paths.inTree(value.value, this.dir);
    const body = this.context.paths.tree.realPath(path) && this.context.parse(path);
    if (!body) throw sourceError(block, "The included file is not in the repository. Correct its path.");
    const strategy = stringSetting(block, "merge_strategy") ?? "shallow";
    return { name: block.labels[0] ?? "", file: new ConfigFile(this.context, path, body, this), strategy };
  }
}

/** The item of an object written in `inputs` itself, also inside a `merge`. */
function itemNamed(expression: Expression, name: string): Node | undefined {
  if (expression.type !== "object")
    return childrenOf(expression)
      .map((child) => itemNamed(child, name))
      .findLast(Boolean);
  const item = expression.items.findLast(({ key }) => staticString(key) === name);
  return item && { file: item.key.file, start: item.key.start, end: item.value.end };
}
