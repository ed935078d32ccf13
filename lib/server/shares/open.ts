import type { Digest } from "../../report/digest";
import { sha256 } from "../../secrets/encryption";
import type { Actor } from "../access/roles";
import { db } from "../runtime";

export type OpenedShare =
  { state: "open"; digest: Digest; expiresAt: Date } | { state: "needs-sign-in" } | { state: "gone" };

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
  return { state: "open", digest: JSON.parse(share.snapshot) as Digest, expiresAt: share.expiresAt };
}
