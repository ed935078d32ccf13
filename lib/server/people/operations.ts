import { z } from "zod";
import { UserError } from "../../base/user-error";
import { newToken, sha256 } from "../../secrets/encryption";
import { action, byId, id, name, nothing, paging, query } from "../access/operation";
import { fieldError } from "../access/refusal";
import { can, type Grant, grantsSchema } from "../access/roles";
import { notFound } from "../access/scope";
import { audit } from "../audit/record";
import { toJson, type Tx, type User } from "../db/client";
import { db, transaction } from "../runtime";
import { checkGrants, knownAccounts } from "./grants";
import { createInvitation, endDelegatedAccess, type InvitationKind } from "./invitations";
import { oidcEnabled } from "./oidc";
import { emailSchema } from "./sign-in";
import { personOf, WITH_LOGINS } from "./view";

/** Whom a finding can be assigned to. */
export const teammates = query("read", nothing, () =>
  db().user.findMany({ select: { id: true, name: true }, orderBy: { name: "asc" } }),
);

export const accountChoices = query("administer", nothing, knownAccounts);

export const people = query("administer", nothing, async () => {
  const users = await db().user.findMany({ orderBy: { name: "asc" }, ...WITH_LOGINS });
  const links = await db().invitation.findMany({
    where: { kind: { not: "setup" }, expiresAt: { gt: new Date() } },
    orderBy: { createdAt: "desc" },
  });
  const tokens = await db().apiToken.findMany({ select: { name: true, createdById: true }, orderBy: { name: "asc" } });
  return {
    hasSignOn: await oidcEnabled(),
    users: users.map((user) => ({
      ...personOf(user),
      tokensMade: tokens.filter(({ createdById }) => createdById === user.id).map(({ name }) => name),
      linksMade: links.filter(({ createdById }) => createdById === user.id).length,
    })),
    invitations: links.map(({ id, kind, email, grants, expiresAt, createdById }) => ({
      id,
      kind: kind as InvitationKind,
      email,
      expiresAt,
      grants: grants as Grant[],
      /** Null for the command line. */
      createdBy: users.find((user) => user.id === createdById)?.name ?? null,
    })),
  };
});

export const listPeople = query("administer", z.object(paging), async (_actor, { offset, limit }) => {
  const orderBy = [{ name: "asc" as const }, { id: "asc" as const }];
  const users = await db().user.findMany({ orderBy, skip: offset, take: limit, ...WITH_LOGINS });
  return { items: users.map(personOf), total: await db().user.count() };
});

export const inviteUser = action(
  "administer",
  z.object({ email: emailSchema, grants: grantsSchema }),
  async (actor, { email, grants }) => {
    await checkGrants(grants);
    return transaction(async (tx) => {
      if (await tx.user.findUnique({ where: { email } })) {
        throw fieldError("email", `${email} is already a member. Change their roles instead.`, "conflict");
      }
      await audit(tx, actor, "user.invited", { name: email }, { grants });
      return { url: await createInvitation(tx, actor, "invite", email, grants) };
    });
  },
);

export const withdrawInvitation = action("administer", byId, (actor, { id }) =>
  transaction(async (tx) => {
    const invitation = await tx.invitation.findUnique({ where: { id } });
    if (!invitation) throw notFound("invitation");
    await tx.invitation.delete({ where: { id } });
    await audit(tx, actor, "user.invitation-withdrawn", { name: invitation.email ?? "" }, { kind: invitation.kind });
  }),
);

export const createResetLink = action("administer", z.object({ email: emailSchema }), (actor, { email }) =>
  transaction(async (tx) => {
    const user = await tx.user.findUnique({ where: { email } });
    if (!user) throw new UserError(`Nobody has the address ${email}. Check its spelling.`, "not-found");
    await audit(tx, actor, "user.reset-link-made", { id: user.id, name: email });
    return { url: await createInvitation(tx, actor, "reset", email, []) };
  }),
);

async function dropAdminRights(tx: Tx, id: string): Promise<User> {
  // Touching every row makes two admins who remove each other take turns.
  await tx.user.updateMany({ data: { updatedAt: new Date() } });
  const users = await tx.user.findMany();
  const user = users.find((candidate) => candidate.id === id);
  if (!user) throw notFound("user");
  if (!users.some((other) => other.id !== id && can({ grants: other.grants as Grant[] }, "administer"))) {
    throw new UserError("This is the only admin. Make someone else an admin first.", "conflict");
  }
  await endDelegatedAccess(tx, id);
  return user;
}

export const changeRoles = action(
  "administer",
  z.object({ id, grants: grantsSchema }),
  async (actor, { id, grants }) => {
    await checkGrants(grants, (await db().user.findUnique({ where: { id } }))?.grants as Grant[] | undefined);
    await transaction(async (tx) => {
      const user = can({ grants }, "administer")
        ? await tx.user.findUnique({ where: { id } })
        : await dropAdminRights(tx, id);
      if (!user) throw notFound("user");
      await tx.user.update({ where: { id }, data: { grants: toJson(grants) } });
      await audit(tx, actor, "user.roles-changed", { id, name: user.email }, { before: user.grants, after: grants });
    });
  },
);

export const removeUser = action("administer", byId, (actor, { id }) =>
  transaction(async (tx) => {
    const user = await dropAdminRights(tx, id);
    await tx.invitation.deleteMany({ where: { email: user.email } });
    await tx.user.delete({ where: { id } });
    await audit(tx, actor, "user.removed", { id, name: user.email });
  }),
);

export const apiTokens = query("administer", nothing, async () => {
  const tokens = await db().apiToken.findMany({ omit: { tokenHash: true }, orderBy: { createdAt: "desc" } });
  return tokens.map((token) => ({ ...token, grants: token.grants as Grant[] }));
});

export const createApiToken = action(
  "administer",
  z.object({ name, grants: grantsSchema, expiresInDays: z.number().int().min(1).max(3650).optional() }),
  async (actor, { name, grants, expiresInDays }) => {
    // A token that pushes reports may be the first to name its account.
    await checkGrants(grants, grants);
    return transaction(async (tx) => {
      const token = `sut_${newToken()}`;
      const { id } = await tx.apiToken.create({
        data: {
          name,
          grants: toJson(grants),
          tokenHash: sha256(token),
          createdById: actor.personId,
          createdBy: actor.name,
          expiresAt: expiresInDays ? new Date(Date.now() + expiresInDays * 86_400_000) : null,
        },
      });
      await audit(tx, actor, "token.created", { id, name }, { grants });
      return { id, token };
    });
  },
);

export const revokeApiToken = action("administer", byId, (actor, { id }) =>
  transaction(async (tx) => {
    const token = await tx.apiToken.findUnique({ where: { id } });
    if (!token) throw notFound("token");
    await tx.apiToken.delete({ where: { id } });
    await audit(tx, actor, "token.revoked", token);
  }),
);
