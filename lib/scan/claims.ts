import { isUserError } from "../base/user-error";
import type { ReportDiagnostic } from "../report/types";
import type { ClaimIndex } from "../stack/ownership";
import type { Judged } from "./judge";
import type { ScanRequest } from "./types";

interface Context extends Pick<ScanRequest, "others"> {
  /** The stack's own. */
  claims: ClaimIndex;
  diagnostics: ReportDiagnostic[];
}

/** Judges each resource, and again with other stacks' claims wherever a difference could be one of their parts. */
export async function judgeWithClaims<Facts>(
  facts: Facts[],
  judge: (facts: Facts, claims: ClaimIndex) => Judged,
  { claims, others, diagnostics }: Context,
): Promise<Judged[]> {
  const judged = facts.map((fact) => judge(fact, claims));
  if (!others || !judged.some(({ outcome }) => outcome?.mayBeClaimed)) return judged;
  const doubt = (why: string): void =>
    void diagnostics.push({
      severity: "warning",
      message: `A rule or attachment shown as drift may belong to another stack. ${why}`,
    });
  try {
    claims.add(await others(doubt));
  } catch (error) {
    if (!isUserError(error)) throw error;
    doubt(error.message);
  }
  return judged.map((first, index) => (first.outcome?.mayBeClaimed ? judge(facts[index]!, claims) : first));
}
