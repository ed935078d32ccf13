/** What a unit's files say about its module and its state. Nothing is fetched. */
import { posix } from "node:path";
import { UserError } from "../../base/user-error";
import { whyUnread } from "../../git/submodules";
import { evaluateBody } from "../hcl/eval/expressions/body";
import { evaluate } from "../hcl/eval/expressions/expression";
import { findAttribute } from "../hcl/eval/values/access";
import { isMapping, toJson, unknownIn, type Value } from "../hcl/eval/values/value";
import { blocksNamed, rangeOf, type Expression, type Node } from "../hcl/syntax/nodes";
import type { BackendBlock } from "../hcl/types";
import type { ConfigFile } from "./config-file";
import type { UnitContext } from "./context";
import { CHECKOUT, UNIT_FILE } from "./paths";

/** `dir` for a folder of the tree, `address` for one to fetch, or why it is not known. */
export type UnitSource = { node?: Node } & ({ dir: string } | { address: string } | { problem: string });

const REMOTE = /::|:\/\/|^[\w.-]+@|^(github\.com|bitbucket\.org)\//;
const MAX_CHOICES = 64;

export function openUnit(context: UnitContext): ConfigFile {
  const path = posix.join(context.paths.unitDir, UNIT_FILE);
  const unit = context.open(path);
  if (!unit) throw new UserError(`${path} is not in the repository.`, "not-found");
  return unit;
}

export function sourceOfUnit(unit: ConfigFile): UnitSource {
  const { paths } = unit.context;
  for (const file of unit.layers.toReversed()) {
    const [block] = blocksNamed(file.body, "terraform");
    const [node, value] = [block?.attributes.get("source"), file.setting(block, "source")];
    if (!value || value.kind === "null") continue;
    if (value.kind !== "string") return { node, problem: unknownIn(value)?.reason ?? "it is not a string" };
    if (REMOTE.test(value.value)) return { node, address: value.value };
    const problem = whyUnread(paths.tree, folderOf(unit, value.value));
    if (problem) return { node, problem };
    const dir = paths.tree.realPath(folderOf(unit, value.value));
    return dir ? { node, dir } : { node, problem: "it is not a folder of the repository" };
  }
  return { dir: unit.dir };
}

/** The folders that the unit's `source` names in any branch of its conditionals. Each is a module in some run. */
export function possibleSourceFolders(unit: ConfigFile): string[] {
  return unit.layers
    .flatMap((file) => {
      const node = blocksNamed(file.body, "terraform")[0]?.attributes.get("source");
      return node ? choicesOf(node.value, file, new Set()) : [];
    })
    .flatMap((text) => (!REMOTE.test(text) && unit.context.paths.tree.realPath(folderOf(unit, text))) || []);
}

function choicesOf(expression: Expression, file: ConfigFile, followed: Set<Expression>): string[] {
  const of = (inner: Expression) => choicesOf(inner, file, followed);
  if (expression.type === "group") return of(expression.inner);
  if (expression.type === "conditional") return [...of(expression.then), ...of(expression.otherwise)];
  if (expression.type === "template") {
    const join = (heads: string[], tails: string[]) => heads.flatMap((head) => tails.map((tail) => head + tail));
    return expression.parts.map(of).reduce((heads, tails) => join(heads, tails).slice(0, MAX_CHOICES), [""]);
  }
  if (expression.type === "attribute" && expression.target.type === "variable" && expression.target.name === "local") {
    const local = blocksNamed(file.body, "locals")[0]?.attributes.get(expression.name)?.value;
    if (local && followed.size < followed.add(local).size) return of(local);
  }
  const value = file.host.run.guard("source", expression, () => evaluate(expression, file));
  return value.kind === "string" ? [value.value] : [];
}

function folderOf(unit: ConfigFile, source: string): string {
  return unit.context.paths.inTree(source.replace(/\?.*$/, ""), unit.dir);
}

export function remoteStateOf(unit: ConfigFile): BackendBlock | undefined {
  const declared = unit.layers.flatMap((file) => {
    const [block] = blocksNamed(file.body, "remote_state");
    const node = block ?? file.body.attributes.get("remote_state");
    const value = block ? evaluateBody(block, file) : file.setting(file.body, "remote_state");
    return node && value && isMapping(value) ? [{ node, value }] : [];
  });
  const { node, value } = declared.at(-1) ?? {};
  const [type, config] = value ? ["backend", "config"].map((name) => findAttribute(value, name)) : [];
  if (!node || type?.kind !== "string") return undefined;

  const entries =
    config?.kind === "unknown" ? config.partial : config && isMapping(config) ? config.entries : undefined;
  const settings = [...(entries ?? [])].filter(([, setting]) => setting.kind !== "null");
  const print = (setting: Value) =>
    setting.kind === "string" && setting.value.startsWith(`/${CHECKOUT}`)
      ? unit.context.paths.relative(unit.dir, setting.value)
      : toJson(setting);
  return {
    type: type.value,
    config: Object.fromEntries(
      settings.filter(([, setting]) => !unknownIn(setting)).map(([name, setting]) => [name, print(setting)]),
    ),
    unknown: settings.filter(([, setting]) => unknownIn(setting)).map(([name]) => name),
    range: rangeOf(node),
  };
}
