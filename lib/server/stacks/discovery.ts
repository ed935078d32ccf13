import pLimit from "p-limit";
import { discoverStates, readState } from "../../backends/backend";
import type { Backend } from "../../backends/config";
import { describeLocation, type StateLocation } from "../../backends/location";
import { findRoots } from "../../code/roots";
import { syncMirror } from "../../git/mirror";
import type { RootModule } from "../../hcl/types";
import { pairByBackend } from "../../scan/pairing";
import { providerUses } from "../../scan/providers";
import type { ProviderUse } from "../../scan/types";
import type { State } from "../../terraform/state";
import { requireBackend } from "../connections/backends";
import { requireRepository } from "../connections/repositories";
import { backendOf, remoteOf, repositoryConfigOf } from "../connections/stored";
import { describeFailure } from "../failure";
import type { TaskKind } from "../jobs/tasks";
import { cacheDir, db } from "../runtime";

export interface DiscoveredState {
  label: string;
  location: StateLocation;
  name: string;
  /** The folder whose `backend` block names this state. */
  root?: string;
  /** When several do. */
  candidates: string[];
  resources: number;
  providers: Pick<ProviderUse, "key" | "cloud" | "account" | "region" | "resources">[];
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
  return providerUses(state).map(({ key, cloud, account, region, resources }) => ({
    key,
    cloud,
    account,
    region,
    resources,
  }));
}

async function look(
  backend: Backend,
  location: StateLocation,
): Promise<Pick<DiscoveredState, "resources" | "providers" | "error">> {
  try {
    const { state } = await readState({ backend, location });
    return {
      resources: [...state.instances.values()].filter(({ mode }) => mode === "managed").length,
      providers: describeProviders(state),
    };
  } catch (error) {
    return { resources: 0, providers: [], error: describeFailure(error).message };
  }
}

export const discoveryTask: TaskKind<{ backendId: string; repositoryId?: string }, Discovery> = {
  name: "discovery",
  async run({ backendId, repositoryId }, progress) {
    progress("Listing states");
    const backend = backendOf(await requireBackend(backendId));
    const locations = await discoverStates(backend);

    let roots: RootModule[] = [];
    if (repositoryId) {
      progress("Finding root modules");
      const repository = await requireRepository(repositoryId);
      const mirror = await syncMirror(remoteOf(repository), cacheDir("git"));
      roots = await findRoots(await mirror.tree(repositoryConfigOf(repository).branch));
    }

    const stacks = await db().stack.findMany({ select: { name: true, subject: true } });
    const registered = new Map(stacks.map((stack) => [stack.subject, stack.name]));
    const taken = new Set(registered.values());
    const states = await pLimit(4).map(
      pairByBackend(locations, roots),
      async ({ location, root, candidates }, index): Promise<DiscoveredState> => {
        progress(`Reading state ${index + 1} of ${locations.length}`);
        const registeredAs = registered.get(subjectOf(backendId, location));
        const name = registeredAs ?? suggestName(location, root, taken);
        return {
          label: describeLocation(location),
          location,
          name,
          root,
          candidates,
          registeredAs,
          ...(await look(backend, location)),
        };
      },
    );
    return { roots: roots.map(({ dir, kind, error }) => ({ dir, kind, error })), states };
  },
};
