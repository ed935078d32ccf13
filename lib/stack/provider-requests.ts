import { posix } from "node:path";
import type { Configuration } from "../code/hcl/types";
import { LOCK_FILE, readLockFile } from "../code/lock-file";
import type { ProviderRequest } from "../providers/install/types";
import { providerName } from "../terraform/provider-source";
import type { State } from "../terraform/state";

/** What the installer needs to choose a version of `source`. Throws a `UserError` for a lock file that is not HCL. */
export function providerRequest(
  source: string,
  configuration: Configuration | undefined,
  state: State,
): ProviderRequest {
  const name = providerName(source);
  const constraints = (configuration?.providerConstraints ?? [])
    .filter((it) => providerName(it.source) === name)
    .map(({ constraint }) => constraint);
  return {
    source,
    locked: configuration && lockedEntry(source, configuration),
    constraints: [...new Set(constraints)],
    types: typesIn(state, name),
    checkout: configuration?.tree.folder,
  };
}

/** A lock file that both tools have written has an entry for each registry. The state's own comes first. */
function lockedEntry(source: string, { tree, dir }: Configuration): ProviderRequest["locked"] {
  const entries = [...(readLockFile(tree, posix.join(dir, LOCK_FILE)) ?? [])];
  const found =
    entries.find(([address]) => address.toLowerCase() === source.toLowerCase()) ??
    entries.find(([address]) => providerName(address) === providerName(source));
  return found && { source: found[0], version: found[1].version, hashes: found[1].hashes };
}

function typesIn(state: State, name: string): ProviderRequest["types"] {
  const types = new Map<string, { schemaVersion: number; names: Set<string> }>();
  for (const { mode, provider, type, schemaVersion, attributes, flat } of state.instances.values()) {
    if (mode !== "managed" || providerName(provider.source) !== name) continue;
    const known = types.get(type) ?? { schemaVersion, names: new Set<string>() };
    known.schemaVersion = Math.max(known.schemaVersion, schemaVersion);
    if (!flat) for (const attribute of Object.keys(attributes)) known.names.add(attribute);
    types.set(type, known);
  }
  return Object.fromEntries(
    [...types].map(([type, { schemaVersion, names }]) => [type, { schemaVersion, attributes: [...names] }]),
  );
}
