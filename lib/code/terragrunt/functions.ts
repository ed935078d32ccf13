/** Terragrunt's own functions. Those that run a program or call a cloud are left out, which makes them unknown. */
import { posix } from "node:path";
import { isSecretName } from "../../secrets/secret-names";
import { evaluate } from "../hcl/eval/expressions/expression";
import { isWithin } from "../hcl/eval/expressions/host";
import { emptyScope } from "../hcl/eval/expressions/scope";
import { FUNCTIONS } from "../hcl/eval/functions";
import { computes, fail, raw, rearranges, type FunctionTable } from "../hcl/eval/functions/define";
import { encodeJson } from "../hcl/eval/functions/json";
import { asText } from "../hcl/eval/values/convert";
import { elementOf, marked, NOWHERE, sourceOf, via, type Provenance } from "../hcl/eval/values/provenance";
import { computedFrom, mapping, spoiledBy, text, unknown, unknownIn, type Value } from "../hcl/eval/values/value";
import { assignmentsOf } from "../hcl/eval/variables/variable-text";
import { parseFile } from "../hcl/syntax/parse";
import type { ConfigFile } from "./config-file";
import { UNIT_FILE } from "./paths";

const PLANNING_COMMANDS = ["apply", "destroy", "import", "plan", "refresh"];

/** `read_tfvars_file` gives JSON text. Decoding it again gives these, which still know their lines. */
const variableFiles = new WeakMap<Provenance, Value>();

export function terragruntFunctions(file: ConfigFile): FunctionTable {
  const { paths, env, doubted } = file.context;
  const includeDir = ([name]: Value[]) => file.includeDir(name && asText(name));
  const commands = computes(0, () => PLANNING_COMMANDS);

  return {
    get_terragrunt_dir: computes(0, () => paths.absolute(file.dir)),
    get_original_terragrunt_dir: computes(0, () => paths.absolute(paths.unitDir)),
    get_parent_terragrunt_dir: computes([0, 1], (args) => paths.absolute(includeDir(args))),
    path_relative_to_include: computes([0, 1], (args) => paths.relative(includeDir(args), file.dir)),
    path_relative_from_include: computes([0, 1], (args) => paths.relative(file.dir, includeDir(args))),
    get_repo_root: computes(0, () => paths.mount.path),
    get_path_from_repo_root: computes(0, () => paths.relative(paths.mount.dir, file.dir)),
    get_path_to_repo_root: computes(0, () => paths.relative(file.dir, paths.mount.dir)),
    abspath: computes(1, ([path]) => paths.absolute(asText(path), file.dir)),
    mark_as_read: raw(1, ([path]) => path),
    get_terraform_commands_that_need_vars: commands,
    get_terraform_commands_that_need_locking: commands,
    get_terraform_commands_that_need_input: commands,
    get_terraform_commands_that_need_parallelism: commands,

    find_in_parent_folders: computes([0, 2], (args: Value[]) => {
      const name = args[0] ? asText(args[0]) : UNIT_FILE;
      for (let dir = paths.absolute(file.dir); dir !== paths.mount.path && isWithin(paths.mount.path, dir);) {
        dir = posix.dirname(dir);
        if (paths.tree.realPath(paths.inTree(name, dir))) return posix.join(dir, name);
      }
      return args[1] ?? fail("no parent folder holds the file");
    }),

    get_env: raw([1, 2], (args: Value[]) => {
      if (unknownIn(args[0]!)) return spoiledBy(args);
      const name = asText(args[0]!);
      const given = env[name];
      if (given !== undefined) {
        const sensitive = given.isSecret || isSecretName(name);
        return marked(via(text(given.value), { kind: "stack-variable", label: name }), { sensitive });
      }
      // A pipeline may set it where we cannot see, as with a root variable's default.
      if (args[1] && !doubted.has(name)) return marked(args[1], { sensitive: false, defaults: new Set([name]) });
      return unknown(`the environment variable ${name} is not among the stack's variables`, NOWHERE, [name]);
    }),

    read_terragrunt_config: raw([1, 2], (args: Value[]) => {
      const [path, fallback] = args as [Value, Value?];
      if (path.kind === "unknown") return spoiledBy([path]);
      const other = file.context.open(paths.inTree(asText(path), file.dir));
      return marked(other?.asValue() ?? fallback ?? fail("the file is not in the repository"), path.from);
    }),

    read_tfvars_file: rearranges(1, ([path], host) => {
      const found = host.readFile(paths.absolute(asText(path), file.dir)) ?? fail("the file is not in the repository");
      const entries = assignmentsOf(parseFile(found.path, found.bytes.toString())).map((node): [string, Value] => [
        node.name,
        via(evaluate(node.value, emptyScope(host)), { kind: "tfvars", label: node.name, node }),
      ]);
      const variables = mapping("object", entries);
      const encoded = text(encodeJson(variables), computedFrom([variables]));
      variableFiles.set(encoded.from, variables);
      return encoded;
    }),

    jsondecode: raw(1, (args, host) => {
      const variables = variableFiles.get(sourceOf(args[0].from));
      return variables ? elementOf(args[0], variables) : FUNCTIONS.get("jsondecode")!(args, host);
    }),
  };
}
