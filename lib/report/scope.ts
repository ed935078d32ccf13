import { getOrAdd, groupBy } from "../base/maps";
import type { Scope } from "./types";

/** An instance key. A quoted one may hold dots, brackets and escaped quotes. */
const KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const KEY_AT_START = new RegExp(`^${KEY}`);
const STEP = new RegExp(String.raw`[^.[]+(?:${KEY})?`, "g");

function covers(entry: string, address: string): boolean {
  const wanted = entry.match(STEP) ?? [];
  const steps = address.match(STEP) ?? [];
  const isModule = wanted.length % 2 === 0 && wanted.at(-2) === "module";
  if (isModule ? steps.length <= wanted.length : steps.length !== wanted.length) return false;
  return wanted.every((want, index) => {
    const step = steps[index]!;
    return step === want || (step.startsWith(want) && KEY_AT_START.test(step.slice(want.length)));
  });
}

const namesIn = (address: string): string[] => (address.match(STEP) ?? [address]).map((step) => step.split("[")[0]!);

const indexes = new WeakMap<string[], { exact: Set<string>; byName: Map<string, string[]> }>();

/** By their names without keys, so that an address is not held against every entry of a large scope. */
function entriesOf({ addresses }: Scope) {
  return getOrAdd(indexes, addresses, () => ({
    exact: new Set(addresses),
    byName: groupBy(addresses, (entry) => namesIn(entry).join(".")),
  }));
}

/** Whether a type is among `patterns`, where a `*` ends a prefix. */
export function isTypeAmong(patterns: string[], type: string): boolean {
  return patterns.some((pattern) => (pattern.endsWith("*") ? type.startsWith(pattern.slice(0, -1)) : pattern === type));
}

function coversCrn({ region, types }: NonNullable<Scope["unmanaged"]>, crn: string): boolean {
  const [prefix, , , place, type = ""] = crn.split(":");
  return prefix === "crn" && (place === "" || place === region) && isTypeAmong(types, type);
}

/**
 * Whether a report with this scope speaks for the address. No scope is the whole stack. A name with no key covers all
 * of its instances, and a module's address covers everything in it.
 */
export function inScope(scope: Scope | undefined, address: string): boolean {
  if (!scope) return true;
  if (scope.unmanaged && coversCrn(scope.unmanaged, address)) return true;
  const { exact, byName } = entriesOf(scope);
  if (exact.has(address)) return true;
  const names = namesIn(address);
  return names.some((_, last) =>
    byName.get(names.slice(0, last + 1).join("."))?.some((entry) => covers(entry, address)),
  );
}
