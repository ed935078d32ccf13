import { hashPassword } from "better-auth/crypto";
import { z } from "zod";
import { UserError } from "../../base/user-error";
import { newToken, sha256 } from "../../secrets/encryption";
import { name, parseInput } from "../access/operation";
import { fieldError } from "../access/refusal";
import { type Actor, everywhere, type Grant, SYSTEM } from "../access/roles";
import { audit } from "../audit/record";
import { type Invitation, toJson, type Tx, type User } from "../db/client";
import { db, runtime, transaction } from "../runtime";
import { startSession } from "./sessions";
import { emailSchema, PASSWORD_LOGIN } from "./sign-in";

const LIFETIME_HOURS = { setup: 24, invite: 7 * 24, reset: 24 };
export type InvitationKind = keyof typeof LIFETIME_HOURS;

/** Returns the link, which cannot be shown again. An earlier link to the same address stops working. */
export async function createInvitation(
  tx: Tx,
  maker: Pick<Actor, "personId">,
  kind: InvitationKind,
  email: string | null,
  grants: Grant[],
): Promise<string> {
  const token = newToken();
  if (email) await tx.invitation.deleteMany({ where: { email } });
  const expiresAt = new Date(Date.now() + LIFETIME_HOURS[kind] * 3_600_000);
  await tx.invitation.create({
    data: { kind, email, grants: toJson(grants), tokenHash: sha256(token), expiresAt, createdById: maker.personId },
  });
  return `${runtime().config.url}/welcome/${token}`;
}

export async function needsFirstAdmin(): Promise<boolean> {
  return (await db().user.count()) === 0;
}

export async function createSetupLink(): Promise<string | undefined> {
  return (await needsFirstAdmin()) ? createInvitation(db(), SYSTEM, "setup", null, everywhere("admin")) : undefined;
}

/** Tokens and unused links carry their maker's admin role, so they must end when that does. */
export async function endDelegatedAccess(tx: Tx, personId: string): Promise<void> {
  await tx.apiToken.deleteMany({ where: { createdById: personId } });
  await tx.invitation.deleteMany({ where: { createdById: personId } });
}

function findLive(tx: Tx, token: string): Promise<Invitation | null> {
  return tx.invitation.findFirst({ where: { tokenHash: sha256(token), expiresAt: { gt: new Date() } } });
}

export async function describeInvitation(
  token: string,
): Promise<{ kind: InvitationKind; email: string | null } | undefined> {
  const invitation = await findLive(db(), token);
  return invitation ? { kind: invitation.kind as InvitationKind, email: invitation.email } : undefined;
}

const acceptSchema = z.object({
  token: z.string().max(100),
  name: name.optional(),
  email: emailSchema.optional(),
  password: z.string().min(12, "Use at least 12 characters.").max(256),
});

const spent = (): UserError =>
  new UserError("This link was already used, or has expired. Ask for a new one.", "not-found");

/** Sets the password, makes the user if new, and signs them in. Returns `Set-Cookie` values. */
export async function acceptInvitation(input: unknown): Promise<string[]> {
  const { token, password, ...profile } = parseInput(acceptSchema, input);
  const invitation = await findLive(db(), token);
  if (!invitation) throw spent();
  const hash = await hashPassword(password);

  const userId = await transaction(async (tx) => {
    if ((await tx.invitation.deleteMany({ where: { id: invitation.id } })).count === 0) throw spent();
    const user = await (invitation.kind === "reset" ? resetUser(tx, invitation) : createUser(tx, invitation, profile));
    const login = { providerId: PASSWORD_LOGIN, accountId: user.id };
    await tx.login.upsert({
      where: { providerId_accountId: login },
      create: { ...login, userId: user.id, password: hash },
      update: { password: hash },
    });
    await audit(tx, user, invitation.kind === "reset" ? "user.password-reset" : "user.joined", {
      id: user.id,
      name: user.email,
    });
    return user.id;
  });
  return startSession(userId);
}

async function resetUser(tx: Tx, invitation: Invitation): Promise<User> {
  const user = await tx.user.findUnique({ where: { email: invitation.email ?? "" } });
  if (!user) throw spent();
  await tx.session.deleteMany({ where: { userId: user.id } });
  return user;
}

async function createUser(tx: Tx, invitation: Invitation, profile: { name?: string; email?: string }): Promise<User> {
  const email = invitation.email ?? profile.email;
  if (!email || !profile.name) throw new UserError("Give your name and email address.");
  if (invitation.kind === "setup") {
    if ((await tx.user.count()) > 0) throw spent();
    await tx.invitation.deleteMany({ where: { kind: "setup" } });
  }
  if (await tx.user.findUnique({ where: { email } }))
    throw fieldError("email", `${email} already has an account. Sign in instead.`, "conflict");
  return tx.user.create({ data: { email, name: profile.name, grants: toJson(invitation.grants) } });
}
