/** The other states in a folder's backend. */
import { basename } from "node:path";
import pLimit from "p-limit";
import { discoverStates, readState } from "../../backends/backend";
import type { BackendSettings } from "../../backends/block/settings";
import { matchBlock } from "../../backends/block/state-source";
import type { StateSource } from "../../backends/contract";
import { describeLocation, type StateLocation } from "../../backends/location";
import { isUserError } from "../../base/user-error";
import type { State } from "../../terraform/state";
import { isStateError } from "../../terraform/state-error";
import { ownershipOf } from "../ownership";
import type { Ownership } from "../types";

/** What they manage, and the names of those that could not be read. */
export interface OtherStates {
  owned: Ownership;
  unreadStates: string[];
}

export async function readOtherStates({ backend, location: own }: StateSource): Promise<OtherStates> {
  const unreadStates: string[] = [];
  const noteFailure = (label: string) => (error: unknown) => {
    if (!isUserError(error)) throw error;
    if (!(isStateError(error) && ["absent", "empty"].includes(error.problem))) unreadStates.push(label);
    return [];
  };
  const locations = await discoverStates(backend).catch(noteFailure("the backend's other states"));
  const others = locations.filter((location) => describeLocation(location) !== describeLocation(own));
  const owned = await pLimit(8).map(others, (location) =>
    readState({ backend, location }).then(
      ({ state }) => ownedAt(location, state, own),
      noteFailure(describeLocation(location)),
    ),
  );
  return { owned: owned.flat(), unreadStates: unreadStates.sort() };
}

function ownedAt(location: StateLocation, state: State, own: StateLocation): Ownership {
  // A file of another name, such as `before.tfstate`, is likelier a backup than a second stack.
  const isCopy = location.type === "local" && own.type === "local" && basename(location.path) !== basename(own.path);
  const stack = describeLocation(location);
  return ownershipOf(state).map((claim) => ({ ...claim, stack, isManager: claim.isManager && !isCopy }));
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
