import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { SCAN_JOB } from "../../../lib/server/scans/enqueue";
import { jobNamed } from "../server/installation";

export async function registerStack({ backend, location, repository, root = "" }: Record<string, any>) {
  const { id: backendId } = await use.saveBackend(SYSTEM, { name: "states", ...backend });
  const config = { remote: { kind: "local" as const, path: repository }, branch: "main" };
  const { id: repositoryId } = await use.saveRepository(SYSTEM, { name: "code", config });
  await use.registerStacks(SYSTEM, { stacks: [{ name: "app", backendId, location, repositoryId, root }], scan: false });
  return (await db().stack.findUniqueOrThrow({ where: { name: "app" } })).id;
}

/** Runs the one stack's queued scan and gives its findings. The repository's pipeline audit is left waiting. */
export async function scanForFindings() {
  const { id } = await db().stack.findFirstOrThrow({ where: { kind: { not: "pipeline" } } });
  await jobNamed(SCAN_JOB).run(id, new AbortController().signal);
  const failed = await db().scan.findFirst({ where: { stackId: id, status: { not: "succeeded" } } });
  if (failed) throw new Error(`A scan is ${failed.status}: ${failed.error}`);
  return (await use.findings(SYSTEM, { stack: id })).items;
}
