import { forgeOf } from "../../git/web-url";
import type { Inspection } from "../../report/inspection";
import type { ResourceResult } from "../../report/types";
import { repositoryConfigOf } from "../connections/stored";
import type { Scan, Stack } from "../db/client";
import { db } from "../runtime";
import { evidenceFor } from "./evidence";

export async function inspect(stack: Stack, scan: Scan | null, resource: ResourceResult): Promise<Inspection> {
  const repository = stack.repositoryId
    ? await db().repository.findUnique({ where: { id: stack.repositoryId } })
    : null;
  const remote = repository && repositoryConfigOf(repository).remote;
  return {
    resource,
    ...(await evidenceFor(scan, [resource])),
    commit: scan?.commit ?? undefined,
    repositoryUrl: remote && remote.kind !== "local" && forgeOf(remote.url) ? remote.url : undefined,
  };
}
