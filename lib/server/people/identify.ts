import { sha256 } from "../../secrets/encryption";
import type { Actor, Grant } from "../access/roles";
import { db } from "../runtime";
import { sessionUserId } from "./sessions";

const NOTE_USE_EVERY_MS = 60_000;

/** Who is asking: an API token if one is sent, else the session. Roles are read afresh on every request. */
export async function identify(headers: Headers): Promise<Actor | undefined> {
  const bearer = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
  return bearer ? tokenActor(bearer) : sessionActor(headers);
}

export async function sessionActor(headers: Headers): Promise<Actor | undefined> {
  const id = await sessionUserId(headers);
  const user = id ? await db().user.findUnique({ where: { id } }) : null;
  return user
    ? { kind: "user", id: user.id, personId: user.id, name: user.name, grants: user.grants as Grant[] }
    : undefined;
}

async function tokenActor(bearer: string): Promise<Actor | undefined> {
  const token = await db().apiToken.findUnique({ where: { tokenHash: sha256(bearer) } });
  const now = new Date();
  if (!token || (token.expiresAt && token.expiresAt <= now)) return undefined;
  if (now.getTime() - (token.lastUsedAt?.getTime() ?? 0) > NOTE_USE_EVERY_MS) {
    await db().apiToken.updateMany({ where: { id: token.id }, data: { lastUsedAt: now } });
  }
  return {
    kind: "token",
    id: token.id,
    personId: token.createdById,
    name: `${token.name} (token)`,
    grants: token.grants as Grant[],
  };
}
