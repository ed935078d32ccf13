import pLimit from "p-limit";
import { discoverStates, readState } from "../../backends/backend";
import type { Backend } from "../../backends/config";
import { describeLocation, type StateLocation } from "../../backends/location";
import type { RootModule } from "../../code/hcl/types";
import { findRoots } from "../../code/roots";
import { syncMirror } from "../../git/mirror";
import { otherProviderGroups, otherProviderUse } from "../../stack/other-provider-pairing";
import { pairByBackend } from "../../stack/pairing/by-backend";
import { PairSuggester } from "../../stack/pairing/suggest";
import { providerUses } from "../../stack/provider-uses";
import type { ProviderUse } from "../../stack/types";
import type { State } from "../../terraform/state";
import { requireBackend } from "../connections/backends";
import { requireRepository } from "../connections/repositories";
import { backendOf, remoteOf, repositoryConfigOf } from "../connections/stored";
import { describeFailure } from "../failure";
import type { TaskKind } from "../jobs/tasks";
import { cacheDir, db } from "../runtime";
import { stacksByState, stateIdentity } from "./state-identity";

export interface DiscoveredState {
  label: string;
  location: StateLocation;
  name: string;
  /** The folder whose `backend` block names this state, or else the one that is `suggested`. */
  root?: string;
  suggested: boolean;
  varFiles: string[];
  /** Why this folder and these files. */
  evidence: string[];
  /** The folders whose blocks name it. */
  candidates: string[];
  resources: number;
  providers: Pick<ProviderUse, "key" | "cloud" | "source" | "account" | "region" | "resources">[];
  /** Why it could not be read. It can be registered all the same. */
  error?: string;
  registeredAs?: string;
}

export interface Discovery {
  roots: Pick<RootModule, "dir" | "kind" | "error">[];
  states: DiscoveredState[];
}

export function subjectOf(backendId: string, location: StateLocation): string {
  return `state:${backendId}:${describeLocation(location)}`;
}

function suggestName(location: StateLocation, root: string | undefined, taken: Set<string>): string {
  const path = describeLocation(location)
    .replace(/^\w+:\/\/[^/]*\//, "")
    .replace(/\/?(terraform|default)?\.tfstate$/, "");
  const fromPath = (location.type === "local" ? path.split("/").slice(-2).join("/") : path) || "default";
  const fromRoot = root && (location.workspace === "default" ? root : `${root} (${location.workspace})`);
  let name = fromRoot && !taken.has(fromRoot) ? fromRoot : fromPath;
  for (let copy = 2; taken.has(name); copy++) name = `${fromPath} ${copy}`;
  taken.add(name);
  return name;
}

export function describeProviders(state: State): DiscoveredState["providers"] {
  const others = otherProviderGroups(state).map((instances) => otherProviderUse(instances));
  return [...providerUses(state), ...others].map(({ key, cloud, source, account, region, resources }) => ({
    key,
    cloud,
    source,
    account,
    region,
    resources,
  }));
}

async function look(backend: Backend, location: StateLocation): Promise<{ state?: State; error?: string }> {
  try {
    return await readState({ backend, location });
  } catch (error) {
    return { error: describeFailure(error).message };
  }
}

async function readCode(repositoryId: string, locations: StateLocation[]) {
  const repository = await requireRepository(repositoryId);
  const { remote, branch } = repositoryConfigOf(repository);
  const tree = await (await syncMirror(remoteOf(repository), cacheDir("git"))).tree(branch);
  const [roots, files] = [await findRoots(tree), await tree.files()];
  await tree.preload(files.filter((path) => path.includes(".tfvars")));
  const pairs = pairByBackend(locations, roots, remote.kind === "local" ? remote.path : undefined);
  return { roots, pairs, suggester: new PairSuggester(tree, roots, pairs, files) };
}

export const discoveryTask: TaskKind<{ backendId: string; repositoryId?: string }, Discovery> = {
  name: "discovery",
  async run({ backendId, repositoryId }, progress) {
    progress("Listing states");
    const backend = backendOf(await requireBackend(backendId));
    const locations = await discoverStates(backend);

    if (repositoryId) progress("Finding root modules");
    const code = repositoryId ? await readCode(repositoryId, locations) : undefined;

    const registered = await stacksByState();
    const taken = new Set((await db().stack.findMany({ select: { name: true } })).map(({ name }) => name));
    const found = await pLimit(4).map(code?.pairs ?? pairByBackend(locations, []), async (pair, index) => {
      progress(`Reading state ${index + 1} of ${locations.length}`);
      const { location, candidates } = pair;
      const { state, error } = await look(backend, location);
      const registeredAs = registered.get(stateIdentity(backend, location))?.name;
      const suggestion = registeredAs ? undefined : await code?.suggester.suggest(pair, state);
      return {
        label: describeLocation(location),
        location,
        root: suggestion?.root ?? pair.root,
        suggested: suggestion?.root !== undefined && pair.root === undefined,
        varFiles: suggestion?.varFiles ?? [],
        evidence: suggestion?.evidence ?? [],
        candidates,
        registeredAs,
        resources: [...(state?.instances.values() ?? [])].filter(({ mode }) => mode === "managed").length,
        providers: state ? describeProviders(state) : [],
        error,
      };
    });
    const states = found.map((state): DiscoveredState => {
      // A folder that serves several states under one workspace names none of them.
      const isShared = found.some(
        (other) =>
          other !== state && other.root === state.root && other.location.workspace === state.location.workspace,
      );
      const root = isShared || state.root === "." ? undefined : state.root;
      return { ...state, name: state.registeredAs ?? suggestName(state.location, root, taken) };
    });
    return { roots: (code?.roots ?? []).map(({ dir, kind, error }) => ({ dir, kind, error })), states };
  },
};
