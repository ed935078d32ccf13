import { resolve } from "node:path";
import { matchBlock } from "../../backends/block/state-source";
import type { StateLocation } from "../../backends/location";
import type { RootModule } from "../../code/hcl/types";

export interface Pair {
  /** With the workspace and lock settings of the root's block, when there is a root. */
  location: StateLocation;
  /** The folder of the one root whose backend block names this state. */
  root?: string;
  /** Every such root; several are left to the user. */
  candidates: string[];
}

/** One pair for each state. `folder` is where the repository is on this machine, which local states are relative to. */
export function pairByBackend(locations: StateLocation[], roots: RootModule[], folder?: string): Pair[] {
  return locations.map((found) => {
    const matches = roots.flatMap(({ dir, backend, error }) => {
      const location = !error && matchBlock(backend, found, { dir: resolve(folder ?? "/", dir) });
      return location ? [{ dir, location }] : [];
    });
    const candidates = matches.map(({ dir }) => dir);
    const [only, other] = matches;
    return only && !other ? { location: only.location, root: only.dir, candidates } : { location: found, candidates };
  });
}
