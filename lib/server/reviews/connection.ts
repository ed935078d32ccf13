import { UserError } from "../../base/user-error";
import { openForge } from "../../git/change-request";
import { RateLimited } from "../../git/forge/send";
import type { ForgeClient } from "../../git/forge/types";
import type { Forge } from "../../git/web-url";
import { forgeOfRepository, remoteOf, repositoryConfigOf } from "../connections/stored";
import type { Prisma, Repository } from "../db/client";
import { db } from "../runtime";

export interface Connection {
  repository: Repository;
  forge: Forge;
  /** The project's address. */
  project: string;
  client: ForgeClient;
}

/** Why the repository's forge cannot be used, if so. */
export function whyUnreachable(repository: Repository): string | undefined {
  if (!forgeOfRepository(repositoryConfigOf(repository)))
    return "Suture cannot tell which forge has this repository. Edit it under Connections, and choose the forge.";
  if (!remoteOf(repository).secrets?.token)
    return "The repository has no access token. Edit it under Connections, and give it one.";
  return undefined;
}

export async function connect(repository: Repository): Promise<Connection> {
  const problem = whyUnreachable(repository);
  if (problem) throw new UserError(problem);
  const [forge, token] = [forgeOfRepository(repositoryConfigOf(repository))!, remoteOf(repository).secrets!.token!];
  const client = await openForge({ forge, token, attempts: 1 });
  return { repository, forge, project: `${forge.origin}/${forge.project}`, client };
}

export function notPaused(): Prisma.ForgePollWhereInput {
  return { OR: [{ pausedUntil: null }, { pausedUntil: { lte: new Date() } }] };
}

/** For a rate limit, holds back all of the repository's work until it ends, and gives true. */
export async function pauseFor(error: unknown, repositoryId: string): Promise<boolean> {
  if (!(error instanceof RateLimited)) return false;
  await db().forgePoll.updateMany({ where: { repositoryId }, data: { pausedUntil: error.until, dueAt: error.until } });
  return true;
}
