import { forgeOf } from "../../git/web-url";
import type { Inspection } from "../../report/inspection";
import type { ResourceResult } from "../../report/types";
import type { Actor } from "../access/roles";
import { repositoryConfigOf } from "../connections/stored";
import type { Scan, Stack } from "../db/client";
import { db } from "../runtime";
import { evidenceFor } from "./evidence";
import { withOtherManagers } from "./other-managers";

export async function inspect(
  actor: Actor,
  stack: Stack,
  scan: Scan | null,
  resource: ResourceResult,
): Promise<Inspection> {
  const repository = stack.repositoryId
    ? await db().repository.findUnique({ where: { id: stack.repositoryId } })
    : null;
  const remote = repository && repositoryConfigOf(repository).remote;
  return {
    resource: await withOtherManagers(actor, stack.id, resource),
    ...(await evidenceFor(scan, [resource])),
    commit: scan?.commit ?? undefined,
    repositoryUrl: remote && remote.kind !== "local" && forgeOf(remote.url) ? remote.url : undefined,
  };
}
