import { posix } from "node:path";
import type { SourceTree } from "../../../git/source-tree";
import { otherBlocks } from "../config/module";
import { allModules, type LoadedModule } from "../config/module-tree";
import { rangeOf } from "../syntax/nodes";
import type { DeclaredImport, EvaluateOptions, Evaluation } from "../types";
import { brokenRulesOf } from "./broken-rules";
import { expand } from "./expansion";
import { evaluate } from "./expressions/expression";
import { createHost } from "./expressions/host";
import { printReference, tryReference } from "./expressions/reference";
import { Run } from "./expressions/run";
import { knowledgeOf } from "./knowledge";
import { WORKING_DIRECTORY, type ModuleInstance, type World } from "./module-instance";
import { namedTextsOf } from "./named-texts";
import { Pass } from "./pass";
import { findProvider, homeFor } from "./resource";
import { secretInputsOf, secretLiteralsOf } from "./secret-literals";
import { withPlainValues } from "./values/state-value";
import type { Input } from "./variables/inputs";
import { contradictedDefaults } from "./variables/root-defaults";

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
  const { workspace = "default", inputsComplete } = options;
  const state = options.state?.map(withPlainValues);
  const mounts = allModules(root);
  const usesFolder =
    !unit &&
    root.dir !== "." &&
    mounts.some(({ module }) => module.files.some(({ file }) => file.text.includes(WORKING_DIRECTORY)));
  const folderName = usesFolder ? posix.basename(root.dir) : undefined;
  const doubted = new Set(options.doubted);
  // Doubting one default can uncover another, which a condition had hidden.
  for (;;) {
    const run = new Run();
    const inputOf = subject.inputs(run, doubted);
    const pass = new Pass(
      root,
      { host: createHost(mounts, onRead, run), tree, workspace, folderName, inputOf, doubted, unit },
      state ?? [],
    );
    const imports = importsOf(pass.root);
    const hasDefaults = [...root.module.variables].some(
      ([name, block]) => block.attributes.has("default") && !doubted.has(name) && !inputOf(name),
    );
    const isInDoubt = state && !options.doubted && (usesFolder || (!inputsComplete && (hasDefaults || unit)));
    const more = isInDoubt ? contradictedDefaults(pass, new Set(imports.map(({ to }) => to))) : [];
    const { size } = doubted;
    for (const name of more) if (!inputsComplete || name === WORKING_DIRECTORY) doubted.add(name);
    if (doubted.size > size) continue;

    return {
      tree,
      resources: pass.resources,
      find(address) {
        const { marks: _marks, cause: _cause, ...presence } = pass.find(address);
        return presence;
      },
      dataSource: (address) => pass.dataSource(address),
      namedTexts: (module) => namedTextsOf(pass, module),
      brokenRules: () => brokenRulesOf(pass),
      imports,
      providers: [...root.module.providers.keys()].flatMap((key) => findProvider(pass.root, key) ?? []),
      knowledge: () => knowledgeOf(pass),
      secretLiterals: () => secretLiteralsOf(pass),
      secretInputs: () => secretInputsOf(pass),
      doubted,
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
