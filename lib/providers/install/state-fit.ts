import type { InstalledProvider, ProviderPool } from "../types";
import type { ProviderRequest } from "./types";

/** How well a version of a provider suits a state. Each text completes a sentence that starts with the version. */
export interface StateFit {
  /** The state holds a schema version that it does not know. */
  tooOld?: string;
  /** It lacks a type, or it looks older than the version that wrote the state. */
  unsuited?: string;
  /** How many schema versions and attribute names differ: zero for the version that wrote the state. */
  distance: number;
}

export async function fitToState(
  provider: InstalledProvider,
  types: ProviderRequest["types"],
  schemaOf: ProviderPool["schema"],
): Promise<StateFit> {
  const fit: StateFit = { distance: 0 };
  const unknownNames: string[] = [];
  let additions = 0;
  for (const [type, stored] of Object.entries(types)) {
    const schema = await schemaOf(provider, type);
    if (!schema) {
      fit.unsuited ??= `has no type ${type}`;
      continue;
    }
    if (schema.version < stored.schemaVersion) fit.tooOld ??= `is older than the version that wrote ${type}`;
    if (schema.version > stored.schemaVersion) additions++;
    if (stored.attributes.length === 0) continue;
    const names = Object.keys({ ...schema.attributes, ...schema.blocks });
    additions += names.filter((name) => !stored.attributes.includes(name)).length;
    unknownNames.push(...stored.attributes.filter((name) => !names.includes(name)).map((name) => `${type}.${name}`));
  }
  // Most releases leave schema versions alone, but they add more attributes than they drop.
  if (unknownNames.length >= Math.max(additions, 1)) fit.unsuited ??= `does not know ${unknownNames[0]}`;
  return { ...fit, distance: additions + unknownNames.length };
}
