import type { Cause } from "../report/types";

/**
 * Why the cloud differs from the code, as far as the three values tell. `isApplied`: the state holds the declared
 * value. `isAbsorbed`: it holds the live one, and only history can tell `masked` from `unapplied`.
 */
export function causeOf({ isApplied, isAbsorbed }: { isApplied: boolean; isAbsorbed: boolean }): Cause {
  return isApplied ? "cloud" : isAbsorbed ? "undetermined" : "conflict";
}
