import { scrypt } from "node:crypto";
import { promisify } from "node:util";
import { sha256 } from "../../secrets/encryption";

/** Equal for equal JSON values, whatever the order of their keys: a database may reorder them. */
export function hashOf(value: unknown): string {
  const sorted = (_: string, item: unknown) =>
    typeof item === "object" && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  return sha256(JSON.stringify(value, sorted));
}

/** For values that may hold a password: salted and slow, since a plan is shown to people who may not know it. */
export async function fingerprintOf(value: unknown, planId: string): Promise<string> {
  return ((await promisify(scrypt)(hashOf(value), planId, 32)) as Buffer).toString("hex");
}
