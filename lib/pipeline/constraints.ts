import semver from "semver";
import { satisfiesConstraint } from "../code/modules/version-constraint";

const EXACT = /^=?\s*v?(\d+\.\d+\.\d+(?:-[\w.]+)?)$/;
const TERM = /^(~>|>=|<=|!=|=|>|<)?\s*v?(\d+(?:\.\d+){0,2})(-[\w.]+)?$/;

/** `1.9.5` for `v1.9.5`; undefined for whatever admits more than one release. */
export function exactVersion(text: string | undefined): string | undefined {
  return semver.valid(EXACT.exec(text?.trim() ?? "")?.[1]) ?? undefined;
}

function termsOf(constraint: string) {
  return constraint.split(",").flatMap((term) => {
    const [, operator = "=", digits, suffix = ""] = TERM.exec(term.trim()) ?? [];
    const version = digits && semver.parse(`${semver.coerce(digits.replace(/\b0+(?=\d)/g, ""))?.version}${suffix}`);
    return version ? [{ operator, version }] : [];
  });
}

export function hasUpperBound(constraint: string): boolean {
  return termsOf(constraint).some(({ operator }) => ["=", "~>", "<", "<="].includes(operator));
}

/** What cannot be parsed is not called a failure, and a prerelease counts as its release, as for `required_version`. */
export function satisfies(version: string, constraint: string): boolean {
  const release = constraint.includes("-") ? version : version.replace(/-.*/, "");
  return !semver.valid(release) || termsOf(constraint).length === 0 || satisfiesConstraint(release, constraint);
}

/** The versions that a constraint names, each of which is a candidate for satisfying it. */
export function versionsNamed(constraint: string): string[] {
  return termsOf(constraint)
    .filter(({ operator }) => !operator.startsWith("<"))
    .map(({ version }) => version.version);
}
