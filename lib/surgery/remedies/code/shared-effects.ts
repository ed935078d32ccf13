/** Finds what else an edit would change, by evaluating each stack that uses the edited files before and after it. */
import { isUserError } from "../../../base/user-error";
import { kindOf } from "../../../clouds";
import { declaredIn } from "../../../code/hcl/presence";
import type { Configuration, DeclaredBody, Evaluation, ValuePath } from "../../../code/hcl/types";
import { loadConfiguration } from "../../../code/load";
import { findRoots } from "../../../code/roots";
import { findField } from "../../../drift/field-values";
import { readText, type SourceTree } from "../../../git/source-tree";
import type { Neighbour, Stack, StackCode } from "../../../stack/types";
import { hashOf } from "../../plan/fingerprint";
import type { Plan } from "../../plan/schema";
import type { CodeChange } from "./change";

const LOADED_FILE = /\.((tf|tofu|tfvars)(\.json)?|hcl)$/;

export interface InstanceEffect {
  address: string;
  /** As a report names them; empty when the instance itself comes or goes. */
  fields: string[];
}

export function instanceEffects(before: Evaluation, after: Evaluation, known: Iterable<string> = []): InstanceEffect[] {
  const seen = new Set<string>();
  return [...new Set([...before.resources.keys(), ...after.resources.keys(), ...known])].flatMap((address) => {
    const [was, is] = [declaredIn(before.find(address)), declaredIn(after.find(address))];
    const current = (is ?? was)?.address ?? address;
    if (seen.has(current) || (!was && !is)) return [];
    seen.add(current);
    if (!was || !is) return [{ address, fields: [] }];
    const compare = (left: DeclaredBody, right: DeclaredBody, path: ValuePath) =>
      differingPaths({ body: left, tree: before.tree }, { body: right, tree: after.tree }, path);
    const defaultTags =
      was.provider && is.provider && mayHaveTags(is.type)
        ? compare(was.provider, is.provider, ["default_tags", 0, "tags"])
        : [];
    const paths = [...compare(was, is, []), ...defaultTags.map((path) => path.slice(2))];
    const fields = [...new Set(paths.map((path) => path.filter((step) => typeof step === "string").join(".")))];
    return fields.length > 0 ? [{ address, fields }] : [];
  });
}

function mayHaveTags(type: string): boolean {
  const kind = kindOf(type);
  return !kind || findField(kind, "tags") !== undefined;
}

interface Side {
  body: DeclaredBody;
  tree: SourceTree;
}

function differingPaths(before: Side, after: Side, path: ValuePath): ValuePath[] {
  const [was, is] = [before.body.get(path), after.body.get(path)];
  const isUnknown = was.status === "unknown" || is.status === "unknown";
  if (!isUnknown && hashOf(was) === hashOf(is)) return [];
  const keys = [...new Set([...before.body.keys(path).keys, ...after.body.keys(path).keys])];
  const deeper = keys.flatMap((key) => differingPaths(before, after, [...path, key]));
  if (deeper.length > 0 || path.length === 0) return deeper;
  // An unknown value still changes when a literal that feeds it does.
  return !isUnknown || literalsOf(before, path) !== literalsOf(after, path) ? [path] : [];
}

function literalsOf({ body, tree }: Side, path: ValuePath): string {
  return body
    .trace(path)
    .origins.map(({ range }) => range && readText(tree, range.file)?.slice(range.start, range.end))
    .join("\n");
}

export async function effectsElsewhere(stack: Stack, code: StackCode, change: CodeChange): Promise<Plan["shared"]> {
  const { before, after } = change;
  const files = Object.keys(change.splices);
  const named = await stack.neighbours();
  const covered = new Set([code.configuration.dir, ...named.map(({ dir }) => dir)]);
  const others = (await findRoots(before))
    .filter(({ dir }) => !covered.has(dir))
    .map(({ dir }): Neighbour => ({ name: dir, dir }));
  const shared: Plan["shared"] = [];
  for (const { name, dir, open: _, ...inputs } of [...named, ...others]) {
    const options = { fetchModule: code.fetchModule, ...inputs, inputsComplete: true };
    try {
      const was = await loadConfiguration(before, dir, options);
      const isUsed = () => files.some((file) => uses(was, inputs, file));
      // Only evaluating a root shows which data files its functions read.
      if (!isUsed() && files.every((file) => LOADED_FILE.test(file))) continue;
      const [old, edited] = [
        await was.evaluate(options),
        await (await loadConfiguration(after, dir, options)).evaluate(options),
      ];
      const effects = instanceEffects(old, edited);
      shared.push(...effects.map((effect) => ({ stack: name, ...effect })));
      // With inputs missing, instances that the edit reaches may not have been seen at all.
      const editsCode = files.some((file) => !/\.tfvars(\.json)?$/.test(file));
      if (effects.length === 0 && editsCode && isUsed() && old.knowledge().wanted.length > 0)
        shared.push({ stack: name, fields: [] });
    } catch (error) {
      // A root that does not load cannot be applied either.
      if (!isUserError(error)) throw error;
    }
  }
  return shared;
}

function uses({ paths, tree }: Configuration, { variables = [] }: Pick<Neighbour, "variables">, file: string): boolean {
  const given = variables.flatMap((source) => (source.kind === "file" ? [source.path] : []));
  return [...paths, ...given].some(
    (path) =>
      path === "." ||
      file.startsWith(`${path}/`) ||
      tree.realPath(path) === file ||
      tree.list(path).some(({ name }) => tree.realPath(`${path}/${name}`) === file),
  );
}
