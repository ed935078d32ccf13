import type { BranchTarget } from "../../git/branch";
import { remoteUrl } from "../../git/remote";
import { forgeOfRepository, remoteOf, repositoryConfigOf } from "../connections/stored";
import type { Repository, Surgery } from "../db/client";
import { db } from "../runtime";

export type Requester = Pick<Surgery, "requesterId" | "requestedBy" | "reviewId">;

/** The commit is the requester's. */
export async function branchTargetOf(repository: Repository, requester?: Requester): Promise<BranchTarget> {
  const remote = remoteOf(repository);
  const url = remoteUrl(remote.config);
  const [forge, token] = [forgeOfRepository(repositoryConfigOf(repository)), remote.secrets?.token];
  const user = requester && (await db().user.findUnique({ where: { id: requester.requesterId } }));
  const request = requester?.reviewId && (await db().review.findUnique({ where: { id: requester.reviewId } }));
  const base = repositoryConfigOf(repository).branch;
  return {
    author: { name: user?.name ?? requester?.requestedBy ?? "Suture", email: user?.email ?? "suture@localhost" },
    push: { url, remote },
    ...(request
      ? { existing: { branch: request.branch, url: request.url } }
      : forge && token && { changeRequest: { forge, token, base } }),
  };
}
