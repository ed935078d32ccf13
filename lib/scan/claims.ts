import { isUserError } from "../base/user-error";
import type { ReportDiagnostic } from "../report/types";
import { ClaimIndex, ownershipOf, partsOwnedBy } from "../stack/ownership";
import type { State } from "../terraform/state";
import { judge, type Judged, type ReadInstance } from "./judge";
import type { ScannedStack } from "./types";

interface Context {
  /** The stack's own. */
  claims: ClaimIndex;
  stack: ScannedStack;
  state: State;
  diagnostics: ReportDiagnostic[];
}

/** The resources, and the parts of resources, that the stack itself owns. */
export function claimsIn(state: State, read: ReadInstance[]): ClaimIndex {
  const claims = new ClaimIndex();
  claims.add(ownershipOf(state));
  for (const { instance, reading, place } of read) {
    // A rule that was edited in place is its own resource's drift, and not its group's as well.
    if (reading.status !== "found") continue;
    claims.add(partsOwnedBy(instance.type, { ...instance.attributes, ...reading.live }, place));
  }
  return claims;
}

/** Judges each resource, and again with other stacks' claims wherever a difference could be one of their parts. */
export async function judgeWithClaims(
  read: ReadInstance[],
  { claims, stack, state, diagnostics }: Context,
): Promise<Judged[]> {
  const judged = read.map((one) => judge(one, claims));
  if (!stack.others || !judged.some(({ outcome }) => outcome?.mayBeClaimed)) return judged;
  const warn = (why: string): void =>
    void diagnostics.push({
      severity: "warning",
      message: `A rule or attachment shown as drift may belong to another stack. ${why}`,
    });
  try {
    claims.add(await stack.others(state, warn));
  } catch (error) {
    if (!isUserError(error)) throw error;
    warn(error.message);
  }
  return judged.map((first, index) => (first.outcome?.mayBeClaimed ? judge(read[index]!, claims) : first));
}
