import { type Digest, FINDING_STATES, joinStacks, marksOf } from "../../report/digest";
import { sha256 } from "../../secrets/encryption";
import type { Actor } from "../access/roles";
import { db } from "../runtime";

export type OpenedShare =
  { state: "open"; digest: Digest; expiresAt: Date } | { state: "needs-sign-in" } | { state: "gone" };

/** The first release listed a stack once for each scan, and gave a finding's state only in a note. */
function readSnapshot(snapshot: string): Digest {
  const digest = JSON.parse(snapshot) as Digest;
  for (const resource of digest.stacks.flatMap(({ resources }) => resources)) {
    if (resource.findings || !resource.notes) continue;
    resource.findings = marksOf(resource).map((mark) => {
      const noted = (state: string): boolean =>
        resource.notes!.includes(`${mark.field || "This finding"} is marked ${state}.`);
      return { ...mark, state: FINDING_STATES.find(noted) ?? mark.state };
    });
  }
  return { ...digest, stacks: joinStacks(digest.stacks) };
}

/** Unknown, expired and revoked links look alike. */
export async function openShare(
  token: string,
  visitor: Actor | undefined,
  { count }: { count: boolean },
): Promise<OpenedShare> {
  const share = await db().share.findFirst({
    where: { tokenHash: sha256(token), revokedAt: null, expiresAt: { gt: new Date() } },
  });
  if (!share) return { state: "gone" };
  if (share.signedInOnly && !visitor) return { state: "needs-sign-in" };
  if (count) await db().share.updateMany({ where: { id: share.id }, data: { views: { increment: 1 } } });
  return { state: "open", digest: readSnapshot(share.snapshot), expiresAt: share.expiresAt };
}
