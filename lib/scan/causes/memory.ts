import { hash } from "node:crypto";
import type { Json } from "../../base/json";
import type { Remembered } from "../../drift/compare-watched";
import { canonical } from "../../drift/rules";

/** The declared values that scans have seen in the state. Secret values are left out: a hash of one can be guessed. */
export interface Memory {
  /** The commit of the last scan. */
  commit?: string;
  applied: Set<string>;
  /** By address. */
  watched: Record<string, Remembered>;
  /** By provider key, the revision of the account that last found one of its resources. */
  confirmed?: Record<string, string>;
}

interface Stored {
  version: 1;
  lineage: string;
  commit?: string;
  applied: string;
  watched?: Memory["watched"];
  confirmed?: Memory["confirmed"];
}

export function markOf(address: string, field: string, value: Json): string {
  return hash("sha1", `${address}\n${field}\n${canonical(value)}`, "base64url").slice(0, 10);
}

/** What cannot be read, or belongs to another state, is forgotten. */
export function readMemory(text: string | undefined, lineage: string): Memory {
  try {
    const stored = JSON.parse(text ?? "") as Stored;
    if (stored.version !== 1 || stored.lineage !== lineage) return { applied: new Set(), watched: {} };
    return {
      commit: stored.commit,
      applied: new Set(stored.applied.split(" ")),
      watched: stored.watched ?? {},
      confirmed: stored.confirmed,
    };
  } catch {
    return { applied: new Set(), watched: {} };
  }
}

export function writeMemory({ commit, applied, watched, confirmed }: Memory, lineage: string): string {
  return JSON.stringify({
    version: 1,
    lineage,
    commit,
    applied: [...applied].join(" "),
    watched,
    confirmed,
  } satisfies Stored);
}
