import semver from "semver";

/** Terraform's constraints, in which `~> 1.2` allows 1.9 and a prerelease must be named exactly. */
export function satisfiesConstraint(version: string, constraint = ""): boolean {
  const candidate = semver.parse(version, { loose: true });
  if (!candidate) return false;
  const terms = constraint.split(",").filter((term) => term.trim());
  const results = terms.map((term) => {
    const [, operator = "=", digits = "", suffix = ""] =
      /^\s*(~>|[<>!]?=|[<>])?\s*v?(\d+(?:\.\d+){0,2})(-\S+)?\s*$/.exec(term) ?? [];
    const parts = digits.split(".").map(Number);
    const bound = digits && semver.parse([0, 1, 2].map((at) => parts[at] ?? 0).join(".") + suffix);
    if (!bound) return { holds: false, exact: false };
    const samePrefix = parts
      .slice(0, Math.max(1, parts.length - 1))
      .every((part, at) => part === [candidate.major, candidate.minor][at]);
    const holds =
      operator === "~>"
        ? samePrefix && semver.gte(candidate, bound)
        : semver.cmp(candidate, operator as semver.Operator, bound);
    return { holds, exact: operator === "=" };
  });
  return (
    results.every(({ holds }) => holds) && (candidate.prerelease.length === 0 || results.some(({ exact }) => exact))
  );
}
