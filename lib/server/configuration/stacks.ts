/** Expands the stack entries of a configuration file. Nothing is written here. */
import { resolve } from "node:path";
import { z } from "zod";
import type { BackendConfig } from "../../backends/config";
import { stateLocationSchema, type StateLocation } from "../../backends/location";
import { isUserError } from "../../base/user-error";
import { variableNames } from "../../code/hcl/eval/variables/variable-text";
import type { RootModule } from "../../code/hcl/types";
import { findRoots } from "../../code/roots";
import { syncMirror } from "../../git/mirror";
import { parsePolicy } from "../../surgery/policy/file";
import { name } from "../access/operation";
import type { Stack } from "../db/client";
import { cacheDir, unseal } from "../runtime";
import { cronSchema } from "../schedule/cron";
import { subjectOf } from "../stacks/discovery";
import {
  labelsSchema,
  repositoryPath,
  settingsOf,
  stackSettingsSchema,
  type StackSettings,
  withDepth,
} from "../stacks/settings";
import { stacksByState, stateIdentity } from "../stacks/state-identity";
import { resolveSecrets, type Connections, type Reading } from "./connections";
import type { YamlPath } from "./document";
import { fileSchema, type StackEntry } from "./format";
import { locationByBlock, locationByName } from "./locations";
import { fill, mapStrings, matchPaths, placeholdersIn, type Bindings } from "./patterns";

export type WantedStack = Pick<
  Stack,
  "name" | "subject" | "backendId" | "repositoryId" | "root" | "workspace" | "labels" | "schedule"
> & {
  location: StateLocation;
  settings: StackSettings;
  variables?: string;
  row?: Stack;
};

interface Code {
  files: string[];
  roots: RootModule[];
}

const MAX_STACKS = 5000;
const KEYS = Object.keys({ ...fileSchema.shape.stacks.unwrap().element.shape, ...stackSettingsSchema.shape });
const ownSchema = z.object({
  name,
  root: repositoryPath.default(""),
  labels: labelsSchema.default(""),
  schedule: cronSchema.optional(),
});

/** `connections` holds those of the file and those that are registered already. */
export async function readStacks(
  reading: Reading,
  entries: StackEntry[],
  connections: Connections,
  stored: Stack[],
): Promise<WantedStack[]> {
  const { file } = reading;
  const codes = new Map<string, Promise<Code>>();
  const holders = new Map<string, Pick<Stack, "name" | "backendId">>(await stacksByState());
  const named = <T extends { name: string }>(all: T[], wanted: string, path: YamlPath): T => {
    const found = all.find((other) => other.name === wanted);
    if (!found)
      throw file.error(path, `There is no ${String(path.at(-1))} named ${wanted}, in this file or registered.`);
    return found;
  };

  function codeOf({ repository, ref }: StackEntry, path: YamlPath): Promise<Code> {
    if (!repository) throw file.error(path, "A stack needs its state, or a repository in which to find it.");
    const { config, secrets } = named(connections.repositories, repository, [...path, "repository"]);
    const followed = typeof ref === "string" && placeholdersIn(ref).length === 0 ? ref : config.branch;
    const read = async () => {
      const tree = await (await syncMirror({ config: config.remote, secrets }, cacheDir("git"))).tree(followed);
      return { files: await tree.files(), roots: await findRoots(tree) };
    };
    const key = `${repository}\n${followed}`;
    if (!codes.has(key)) codes.set(key, atLine(read, [...path, "repository"]));
    return codes.get(key)!;
  }

  async function atLine<T>(work: () => T | Promise<T>, path: YamlPath): Promise<T> {
    try {
      return await work();
    } catch (error) {
      throw isUserError(error) ? file.error(path, error.message) : error;
    }
  }

  async function bindingsOf(entry: StackEntry, path: YamlPath): Promise<Bindings[]> {
    let all: Bindings[] = [{}];
    const keep = (next: Bindings[]) => {
      if (next.length > MAX_STACKS)
        throw file.error(path, `This stands for more than the limit of ${MAX_STACKS} stacks.`);
      return next;
    };
    for (const [key, values] of Object.entries(entry.each ?? {})) {
      all = keep(all.flatMap((bound) => values.slice(0, MAX_STACKS + 1).map((value) => ({ ...bound, [key]: value }))));
    }
    const open = (pattern: string) => placeholdersIn(pattern).filter((key) => !(key in all[0]!)).length;
    const match = (pattern: string, paths: string[], field: string) => {
      all = keep(all.flatMap((bound) => matchPaths(pattern, bound, paths)));
      if (all.length === 0) throw file.error([...path, field], `${pattern} matches nothing in the repository.`);
    };
    // The fullest pattern goes first. Matching the root then drops files that are no stack, such as common.tfvars.
    const patterns = (entry.varFiles ?? []).toSorted((a, b) => open(b) - open(a));
    for (const pattern of patterns)
      if (open(pattern) > 0) match(pattern, (await codeOf(entry, path)).files, "varFiles");
    const { root = "" } = entry;
    if (placeholdersIn(root).some((key) => !entry.each?.[key])) {
      match(
        root,
        (await codeOf(entry, path)).roots.map(({ dir }) => dir),
        "root",
      );
    }
    return all;
  }

  async function locationOf(
    entry: StackEntry,
    root: string,
    backend: BackendConfig,
    path: YamlPath,
  ): Promise<StateLocation> {
    const { state, workspace = "default" } = entry;
    if (state !== undefined) {
      const given = typeof state === "string" ? locationByName(backend, state, workspace) : { workspace, ...state };
      const location = file.parse(stateLocationSchema, given, [...path, "state"]);
      if (location.type !== backend.type)
        throw file.error([...path, "state"], `The backend keeps ${backend.type} states.`);
      return location;
    }
    const found = (await codeOf(entry, path)).roots.find(({ dir }) => dir === (root || "."));
    if (!found || found.error)
      throw file.error([...path, "root"], found?.error ?? `${root} is not a root module of the repository.`);
    const { remote } = named(connections.repositories, entry.repository!, path).config;
    const dir = resolve(remote.kind === "local" ? remote.path : "/", root);
    const location = locationByBlock(backend, found.backend, workspace, dir);
    if (location) return location;
    throw file.error(
      path,
      `The backend block of ${root || "the top folder"} does not say where its state is. Add state.`,
    );
  }

  async function readStack(entry: StackEntry, path: YamlPath): Promise<WantedStack> {
    const {
      name,
      root,
      labels,
      schedule,
      backend,
      repository,
      state: _,
      workspace,
      variables,
      providers = {},
      ...rest
    } = entry;
    const own = file.parse(ownSchema, { name, root, labels, schedule }, path);
    const choices = Object.entries(providers).map(([key, { account, region }]) => {
      const accountId = account && named(connections.accounts, account, [...path, "providers", key, "account"]).id;
      return [key, { accountId, region }];
    });
    const given = file.parse(stackSettingsSchema, { ...rest, providers: Object.fromEntries(choices) }, path);
    await atLine(() => parsePolicy("Policy", given.policy ?? ""), [...path, "policy"]);
    const { id: backendId, config, secrets } = named(connections.backends, backend, [...path, "backend"]);
    const repositoryId = repository ? named(connections.repositories, repository, [...path, "repository"]).id : null;
    const location = await locationOf(entry, own.root, config, path);
    const subject = subjectOf(backendId, location);

    const [same, namesake] = [
      stored.find((row) => row.subject === subject),
      stored.find((row) => row.name === own.name),
    ];
    if (namesake && namesake !== same && (same || namesake.kind !== "terraform")) {
      throw file.error([...path, "name"], `Another stack is already named ${own.name}.`);
    }
    const row = same ?? namesake;
    const settings = withDepth(given, row && settingsOf(row).depth);
    const state = stateIdentity({ config, secrets }, location);
    const holder = holders.get(state);
    // A pair that is registered twice already may stay so.
    if (holder && holder.backendId !== backendId && holder.name !== row?.name && !same) {
      throw file.error(path, `${own.name} has the state of ${holder.name}, through another backend. Keep one of them.`);
    }
    holders.set(state, { name: own.name, backendId });
    const text =
      variables && (resolveSecrets(reading, variables, unseal(row?.sealedVariables), [...path, "variables"]) as string);
    if (text) await atLine(() => variableNames(text), [...path, "variables"]);
    const placed = { subject, backendId, repositoryId, location, workspace: workspace ?? location.workspace };
    return { ...own, ...placed, schedule: own.schedule ?? null, settings, variables: text, row };
  }

  const stacks: WantedStack[] = [];
  for (const [index, entry] of entries.entries()) {
    const path = ["stacks", index];
    // Before the patterns, since a misspelt varFiles would show as a placeholder with no value.
    const stray = Object.keys(entry).find((key) => !KEYS.includes(key));
    if (stray) throw file.error([...path, stray], `There is no setting named ${stray} here.`);
    const { each: _, ...pattern } = entry;
    for (const bindings of await bindingsOf(entry, path)) {
      const filled = Object.entries(pattern).map(([field, value]) => {
        const valueOf = (key: string) => {
          if (Object.hasOwn(bindings, key)) return bindings[key]!;
          throw file.error(
            [...path, field],
            `{${key}} has no value. List it under each, or use it in root or varFiles.`,
          );
        };
        return [field, mapStrings(value, (text) => fill(text, valueOf))];
      });
      const stack = await readStack(Object.fromEntries(filled), path);
      const twin = stacks.find(
        (other) =>
          other.name === stack.name || other.subject === stack.subject || (stack.row && other.row === stack.row),
      );
      if (twin)
        throw file.error(path, `${stack.name} has the name or the state of ${twin.name}, which comes before it.`);
      stacks.push(stack);
    }
  }
  return stacks;
}
