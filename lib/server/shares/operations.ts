import { z } from "zod";
import { newToken, sha256 } from "../../secrets/encryption";
import { action, byId, type Page, paging, query } from "../access/operation";
import { type Actor, can } from "../access/roles";
import { notFound } from "../access/scope";
import { audit } from "../audit/record";
import { db, runtime, transaction } from "../runtime";
import { digestOf, subjectSchema } from "./digest";

export const shareViewSchema = z.object({
  id: z.string(),
  title: z.string(),
  signedInOnly: z.boolean(),
  views: z.number(),
  createdBy: z.string(),
  createdAt: z.date(),
  expiresAt: z.date(),
  revokedAt: z.date().nullable(),
});
type ShareView = z.output<typeof shareViewSchema>;

const omit = { snapshot: true, tokenHash: true, createdById: true } as const;
const terms = { expiresInDays: z.number().int().min(1).max(365).default(7), signedInOnly: z.boolean().default(false) };
const inDays = (days: number): Date => new Date(Date.now() + days * 86_400_000);

/** People manage their own links, and admins everyone's. */
const manageable = (actor: Actor): { createdById?: string } =>
  can(actor, "administer") ? {} : { createdById: actor.id };

/** The link is returned this once. */
export const createShare = action(
  "share:create",
  z.object({ subject: subjectSchema, ...terms }),
  async (actor, { subject, expiresInDays, signedInOnly }) => {
    const digest = await digestOf(actor, "share:create", subject);
    const token = newToken();
    return transaction(async (tx) => {
      const share = await tx.share.create({
        data: {
          title: digest.title,
          snapshot: JSON.stringify(digest),
          tokenHash: sha256(token),
          signedInOnly,
          expiresAt: inDays(expiresInDays),
          createdById: actor.id,
          createdBy: actor.name,
        },
        omit,
      });
      await audit(tx, actor, "share.created", { id: share.id, name: share.title }, { expiresInDays, signedInOnly });
      return { ...share, url: `${runtime().config.url}/share/${token}` };
    });
  },
);

function change(actor: Actor, id: string, event: string, data: Partial<ShareView>): Promise<ShareView> {
  return transaction(async (tx) => {
    const share = await tx.share.findFirst({ where: { id, ...manageable(actor) }, omit });
    if (!share) throw notFound("link");
    if (share.revokedAt) return share;
    await audit(tx, actor, event, { id, name: share.title }, data);
    return tx.share.update({ where: { id }, data, omit });
  });
}

export const changeShare = action("share:create", byId.extend(terms), (actor, { id, expiresInDays, signedInOnly }) =>
  change(actor, id, "share.changed", { signedInOnly, expiresAt: inDays(expiresInDays) }),
);

export const revokeShare = action("share:create", byId, (actor, { id }) =>
  change(actor, id, "share.revoked", { revokedAt: new Date() }),
);

export const shares = query(
  "share:create",
  z.object(paging),
  async (actor, { offset, limit }): Promise<Page<ShareView>> => {
    const where = manageable(actor);
    return {
      items: await db().share.findMany({ where, omit, orderBy: { createdAt: "desc" }, skip: offset, take: limit }),
      total: await db().share.count({ where }),
    };
  },
);
