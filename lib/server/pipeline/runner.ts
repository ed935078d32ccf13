import { syncMirror } from "../../git/mirror";
import type { Remote } from "../../git/remote";
import type { SourceTree } from "../../git/source-tree";
import type { Forge } from "../../git/web-url";
import { auditPipeline } from "../../pipeline/audit";
import { type ForgeAccess, forgeAccess } from "../../pipeline/forge";
import { asScanReport, auditEvidence } from "../../pipeline/scan-report";
import type { ResourceResult } from "../../report/types";
import { requireRepository } from "../connections/repositories";
import { forgeOfRepository, remoteOf, repositoryConfigOf } from "../connections/stored";
import { cacheDir, db } from "../runtime";
import type { ScanRunner } from "../scans/runner";
import { settingsOf } from "../stacks/settings";

export async function openRepository(
  id: string,
  ref?: string,
): Promise<{ tree: SourceTree; remote: Remote; branch: string; forge?: Forge }> {
  const repository = await requireRepository(id);
  const [remote, config] = [remoteOf(repository), repositoryConfigOf(repository)];
  const { branch } = config;
  // A folder's branches need not be the forge's, whose protections would then say nothing of them.
  const forge = remote.config.kind === "local" ? undefined : forgeOfRepository(config);
  return { tree: await (await syncMirror(remote, cacheDir("git"))).tree(ref || branch), remote, branch, forge };
}

function forgeAccessOf({ secrets }: Remote, forge?: Forge): ForgeAccess | undefined {
  return forge && secrets?.token ? forgeAccess(forge, secrets.token) : undefined;
}

export const pipelineRunner: ScanRunner = async ({ stack, progress }) => {
  const startedAt = new Date().toISOString();
  progress("Fetching the repository");
  const { tree, remote, branch, forge } = await openRepository(stack.repositoryId ?? "", settingsOf(stack).ref);
  progress("Following the pipelines");
  const audit = await auditPipeline(tree, { defaultBranch: branch, forge: forgeAccessOf(remote, forge) });
  const open = await db().finding.findMany({
    where: { stackId: stack.id, state: { not: "resolved" } },
    select: { detail: true },
  });
  const earlier = open.map(({ detail }) => JSON.parse(detail) as ResourceResult);
  return {
    report: asScanReport(audit, { stackName: stack.name, startedAt, earlier }),
    evidence: await auditEvidence(tree, audit),
  };
};
