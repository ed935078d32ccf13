import type { Json } from "../../base/json";

const parts = (version: Json | undefined) => (version == null || version === "" ? [] : String(version).split("."));

/** Negative when `left` is older. Numeric by part, so 15.10 is newer than 15.3. */
export function compareVersions(left: Json | undefined, right: Json | undefined): number {
  return String(left ?? "").localeCompare(String(right ?? ""), "en", { numeric: true });
}

/** A prefix is met by any version under it. With `upgrades`, so is any later release of the same major version. */
export function satisfiesVersion(expected: Json | undefined, actual: Json | undefined, upgrades: boolean): boolean {
  const [want, have] = [parts(expected), parts(actual)];
  if (want.length === 0) return have.length === 0;
  if (want.every((part, index) => part === have[index])) return true;
  if (!upgrades) return false;
  // PostgreSQL's major version is one number (15.3); MySQL's, MariaDB's and SQL Server's is two (8.0.35).
  const major = Math.max(want.length, have.length) > 2 ? 2 : 1;
  return want.slice(0, major).every((part, index) => part === have[index]) && compareVersions(expected, actual) < 0;
}
