import { SYSTEM } from "../../lib/server/access/roles";
import { JOBS } from "../../lib/server/jobs/all";
import * as use from "../../lib/server/registry";
import { db } from "../../lib/server/runtime";
import { SCAN_JOB } from "../../lib/server/scans/enqueue";
import { runDue } from "../server/installation";

export async function registerStack({ backend, location, repository, root = "" }: Record<string, any>) {
  const { id: backendId } = await use.saveBackend(SYSTEM, { name: "states", ...backend });
  const config = { remote: { kind: "local" as const, path: repository }, branch: "main" };
  const { id: repositoryId } = await use.saveRepository(SYSTEM, { name: "code", config });
  await use.registerStacks(SYSTEM, { stacks: [{ name: "app", backendId, location, repositoryId, root }], scan: false });
  return (await db().stack.findUniqueOrThrow({ where: { name: "app" } })).id;
}

/** Runs the queued scans, and throws if one did not succeed. */
export async function finishScans() {
  await runDue(JOBS.find(({ name }) => name === SCAN_JOB)!);
  const failed = await db().scan.findFirst({ where: { status: { not: "succeeded" } } });
  if (failed) throw new Error(`A scan is ${failed.status}: ${failed.error}`);
}
