/** The other states in a folder's backend. */
import { basename } from "node:path";
import pLimit from "p-limit";
import { discoverStates, readState } from "../../backends/backend";
import type { BackendSettings } from "../../backends/block/settings";
import { matchBlock } from "../../backends/block/state-source";
import type { StateSource } from "../../backends/contract";
import { describeLocation, type StateLocation } from "../../backends/location";
import { getOrAdd } from "../../base/maps";
import { isUserError } from "../../base/user-error";
import { isStateError } from "../../terraform/state-error";
import { ownershipOf } from "../ownership";
import type { Ownership } from "../types";

/** What they manage, and the names of those that could not be read. */
export interface OtherStates {
  owned: Ownership;
  unreadStates: string[];
}

/** Lists each backend once and reads each of its states once, however many stacks ask. */
export function otherStatesReader(): (source: StateSource) => Promise<OtherStates> {
  const listings = new Map<string, Promise<StateLocation[]>>();
  const claims = new Map<string, Promise<Ownership>>();
  return async ({ backend, location: own }) => {
    const once = <T>(known: Map<string, T>, name: string, load: () => T): T =>
      getOrAdd(known, JSON.stringify([backend, name]), load);
    const unreadStates: string[] = [];
    const noteFailure = (label: string) => (error: unknown) => {
      if (!isUserError(error)) throw error;
      if (!(isStateError(error) && ["absent", "empty"].includes(error.problem))) unreadStates.push(label);
      return [];
    };
    const listing = once(listings, "", () => discoverStates(backend));
    const locations = await listing.catch(noteFailure("the backend's other states"));
    const others = locations.filter((location) => describeLocation(location) !== describeLocation(own));
    const owned = await pLimit(8).map(others, (location) =>
      once(claims, describeLocation(location), () =>
        readState({ backend, location }).then(({ state }) => ownershipOf(state)),
      ).then((all) => ownedAt(location, all, own), noteFailure(describeLocation(location))),
    );
    return { owned: owned.flat(), unreadStates: unreadStates.sort() };
  };
}

function ownedAt(location: StateLocation, claims: Ownership, own: StateLocation): Ownership {
  // A file of another name, such as `before.tfstate`, is likelier a backup than a second stack.
  const isCopy = location.type === "local" && own.type === "local" && basename(location.path) !== basename(own.path);
  const stack = describeLocation(location);
  return claims.map((claim) => ({ ...claim, stack, isManager: claim.isManager && !isCopy }));
}

export async function otherWorkspaces(
  { backend, location }: StateSource,
  block: BackendSettings | undefined,
  dir: string,
): Promise<string[]> {
  const { key, prefix, workspace_key_prefix } = block?.config ?? {};
  const narrowed = {
    ...backend.config,
    ...(location.type === "local" && { folder: dir }),
    ...("prefix" in backend.config && { prefix: String(key ?? prefix ?? "") }),
    ...(workspace_key_prefix ? { workspaceKeyPrefix: String(workspace_key_prefix) } : {}),
  };
  // Credentials that may not list the backend cannot see other workspaces in Terraform either.
  const found = await discoverStates({ ...backend, config: narrowed }).catch((error: unknown) => {
    if (isUserError(error)) return [];
    throw error;
  });
  const workspaces = found.flatMap((candidate) => matchBlock(block, candidate, { dir })?.workspace ?? []);
  return workspaces.filter((workspace) => workspace !== location.workspace);
}
