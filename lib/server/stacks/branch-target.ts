import type { BranchTarget } from "../../git/branch";
import { remoteUrl } from "../../git/remote";
import { forgeOf } from "../../git/web-url";
import { remoteOf, repositoryConfigOf } from "../connections/stored";
import type { Repository, Surgery } from "../db/client";
import { db } from "../runtime";

export type Requester = Pick<Surgery, "requesterId" | "requestedBy">;

/** The commit is the requester's. */
export async function branchTargetOf(repository: Repository, requester?: Requester): Promise<BranchTarget> {
  const remote = remoteOf(repository);
  const url = remoteUrl(remote.config);
  const [forge, token] = [forgeOf(url), remote.secrets?.token];
  const user = requester && (await db().user.findUnique({ where: { id: requester.requesterId } }));
  return {
    author: { name: user?.name ?? requester?.requestedBy ?? "Suture", email: user?.email ?? "suture@localhost" },
    push: { url, remote },
    changeRequest: forge && token ? { forge, token, base: repositoryConfigOf(repository).branch } : undefined,
  };
}
