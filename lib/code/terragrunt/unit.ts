/** What a unit's files say about its module and its state. Nothing is fetched. */
import { posix } from "node:path";
import { UserError } from "../../base/user-error";
import { evaluateBody } from "../hcl/eval/expressions/body";
import { findAttribute } from "../hcl/eval/values/access";
import { isMapping, toJson, unknownIn, type Value } from "../hcl/eval/values/value";
import { blocksNamed, rangeOf, type Node } from "../hcl/syntax/nodes";
import type { BackendBlock } from "../hcl/types";
import type { ConfigFile } from "./config-file";
import type { UnitContext } from "./context";
import { CHECKOUT, UNIT_FILE } from "./paths";

/** `dir` for a folder of the tree, `address` for one to fetch, or why it is not known. */
export type UnitSource = { node?: Node } & ({ dir: string } | { address: string } | { problem: string });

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
    if (/::|:\/\/|^[\w.-]+@|^(github\.com|bitbucket\.org)\//.test(value.value)) return { node, address: value.value };
    const dir = paths.tree.realPath(paths.inTree(value.value.replace(/\?.*$/, ""), unit.dir));
    return dir ? { node, dir } : { node, problem: "it is not a folder of the repository" };
  }
  return { dir: unit.dir };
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
