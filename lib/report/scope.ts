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
  if (!scope || scope.addresses.includes(address)) return true;
  if (scope.unmanaged && coversCrn(scope.unmanaged, address)) return true;
  return scope.addresses.some((entry) => covers(entry, address));
}
