import type { SourceTree } from "../git/source-tree";
import type { Knowledge } from "../report/types";
import { isSecretAttribute, isSecretName } from "../secrets/secret-names";
import { expand } from "./expansion";
import { evaluate } from "./expression";
import { createHost } from "./host";
import type { Input } from "./inputs";
import { otherBlocks } from "./module";
import type { ModuleInstance, World } from "./module-instance";
import { allModules, type LoadedModule } from "./module-tree";
import { Pass } from "./pass";
import { printReference, tryReference } from "./reference";
import { findProvider, homeFor, type Resource } from "./resource";
import { contradictedDefaults } from "./root-defaults";
import { Run } from "./run";
import { rangeOf, type Expression } from "./syntax";
import { hopsOf, suppliesOf } from "./trace";
import type { DeclaredImport, EvaluateOptions, Evaluation, Range, ValuePath } from "./types";
import { isMapping, isSequence, type Unknown, type Value } from "./value";

export interface Subject {
  tree: SourceTree;
  root: LoadedModule;
  /** The root variables' values. Terragrunt's depend on the run, and on which defaults are in doubt. */
  inputs(run: Run, doubted: ReadonlySet<string>): (name: string) => Input | undefined;
  /** Hears of each path of the repository that a function reads. */
  onRead(path: string): void;
  unit?: World["unit"];
}

export function evaluateModules(subject: Subject, options: EvaluateOptions): Evaluation {
  const { tree, root, onRead, unit } = subject;
  const { workspace = "default", state, inputsComplete } = options;
  const mounts = allModules(root);
  const doubted = new Set<string>();
  // Doubting one default can uncover another, which a condition had hidden.
  for (;;) {
    const run = new Run();
    const inputOf = subject.inputs(run, doubted);
    const pass = new Pass(
      root,
      { host: createHost(mounts, onRead, run), workspace, inputOf, doubted, unit },
      state ?? [],
    );
    const imports = importsOf(pass.root);
    const hasDefaults = [...root.module.variables].some(
      ([name, block]) => block.attributes.has("default") && !doubted.has(name) && !inputOf(name),
    );
    const isInDoubt = state && !inputsComplete && (hasDefaults || unit);
    const more = isInDoubt ? contradictedDefaults(pass, new Set(imports.map(({ to }) => to))) : [];
    const { size } = doubted;
    for (const name of more) doubted.add(name);
    if (doubted.size > size) continue;

    return {
      tree,
      resources: pass.resources,
      find(address) {
        const { marks: _marks, cause: _cause, ...presence } = pass.find(address);
        return presence;
      },
      imports,
      providers: [...root.module.providers.keys()].flatMap((key) => findProvider(pass.root, key) ?? []),
      knowledge: () => knowledgeOf(pass),
      secretLiterals: () => secretLiteralsOf(pass),
      diagnostics: run.diagnostics,
    };
  }
}

function importsOf(root: ModuleInstance): DeclaredImport[] {
  return otherBlocks(root.loaded.module, "import").flatMap((block) =>
    [...expand(block, root, true).scopes.values()].flatMap((scope) => {
      const to = tryReference(block.attributes.get("to")?.value, scope);
      const node = block.attributes.get("id");
      const id = node && root.host.run.guard("id", node, () => evaluate(node.value, scope));
      const range = rangeOf(homeFor(root, block, { kind: "block", label: "import" }).node);
      return to ? [{ to: printReference(to), id: id?.kind === "string" ? id.value : undefined, block: range }] : [];
    }),
  );
}

/** Those that the code declares, and those of the state that it may declare. */
function allResources(pass: Pass): Resource[] {
  const supposed = pass.state
    .map(({ address }) => pass.find(address))
    .flatMap((found) => (found.status === "unknown" && found.resource ? [found.resource as Resource] : []));
  return [...pass.resources.values(), ...supposed];
}

function visitLeaves(value: Value, path: ValuePath, visit: (leaf: Value, path: ValuePath) => boolean | void): void {
  if (visit(value, path)) return;
  const members = isSequence(value)
    ? value.items.entries()
    : isMapping(value)
      ? value.entries
      : value.kind === "unknown"
        ? value.partial
        : undefined;
  for (const [step, member] of members ?? []) visitLeaves(member, [...path, step], visit);
}

function knowledgeOf(pass: Pass): Knowledge {
  const wanted = new Map<string, Knowledge["wanted"][number]>();
  let [known, total] = [0, 0];
  const miss = ({ wanted: names = [], reason }: Unknown) => {
    total++;
    for (const variable of names) {
      const own = pass.root.loaded.module.variables.has(variable) ? pass.root.variable(variable) : undefined;
      const entry = wanted.get(variable) ?? {
        variable,
        values: 0,
        reason: own?.kind === "unknown" ? own.reason : reason,
      };
      wanted.set(variable, { ...entry, values: entry.values + 1 });
    }
  };
  pass.undecided.forEach(miss);
  const resources = allResources(pass);
  for (const { value } of [...resources, ...new Set(resources.flatMap(({ provider }) => provider ?? []))]) {
    visitLeaves(value, [], (leaf) => {
      if (leaf.kind === "unknown") miss(leaf);
      else if ("value" in leaf) [known, total] = [known + 1, total + 1];
    });
  }
  return {
    known,
    total,
    wanted: [...wanted.values()].sort((a, b) => b.values - a.values || a.variable.localeCompare(b.variable)),
  };
}

function secretLiteralsOf(pass: Pass): Range[] {
  const secrets: Value[] = [];
  const tainted: Value[] = [];
  const gather = (type: string, value: Value, start: ValuePath = []) =>
    visitLeaves(value, start, (leaf, path) => {
      if (leaf.from.sensitive) tainted.push(leaf);
      return leaf.kind !== "bool" && isSecretAttribute(type, path) && secrets.push(leaf) > 0;
    });
  for (const { type, value } of allResources(pass)) gather(type, value);
  for (const instance of pass.modules) {
    const { variables, locals, providers, outputs } = instance.loaded.module;
    for (const name of variables.keys()) gather("", instance.variable(name), [name]);
    for (const name of locals.keys()) if (isSecretName(name)) secrets.push(instance.local(name));
    for (const [name, block] of outputs)
      if (block.attributes.has("sensitive") && block.attributes.has("value")) instance.output(name);
    for (const key of providers.keys()) {
      const provider = findProvider(instance, key);
      if (provider) gather("", provider.value);
    }
  }
  secrets.push(...pass.root.host.run.secrets);
  const literals = secrets
    .flatMap((value) => suppliesOf(value))
    .flatMap(({ node, hops }) =>
      node && !hops.some((hop) => hop.node === node && hop.kind === "module-call") ? [node] : [],
    );
  // Where a reference passes a secret on today, an older version of the file may hold the secret itself.
  const references = [...secrets, ...tainted]
    .flatMap(({ from }) => hopsOf(from))
    .flatMap(({ node }) => (node && !node.file.outside && "value" in node ? [node.value as Expression] : []))
    .filter(({ type }) => type === "attribute");
  return [...new Set([...literals, ...references])].map(rangeOf);
}
