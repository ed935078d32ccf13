import { syncMirror } from "../../git/mirror";
import type { Remote } from "../../git/remote";
import type { SourceTree } from "../../git/source-tree";
import { forgeOf } from "../../git/web-url";
import { auditPipeline } from "../../pipeline/audit";
import { type ForgeAccess, forgeAccess } from "../../pipeline/forge";
import { asScanReport, auditEvidence } from "../../pipeline/scan-report";
import type { ResourceResult } from "../../report/types";
import { requireRepository } from "../connections/repositories";
import { remoteOf, repositoryConfigOf } from "../connections/stored";
import { cacheDir, db } from "../runtime";
import type { ScanRunner } from "../scans/runner";
import { settingsOf } from "../stacks/settings";

export async function openRepository(
  id: string,
  ref?: string,
): Promise<{ tree: SourceTree; remote: Remote; branch: string }> {
  const repository = await requireRepository(id);
  const [remote, { branch }] = [remoteOf(repository), repositoryConfigOf(repository)];
  return { tree: await (await syncMirror(remote, cacheDir("git"))).tree(ref || branch), remote, branch };
}

function forgeAccessOf({ config, secrets }: Remote): ForgeAccess | undefined {
  const forge = config.kind === "local" ? undefined : forgeOf(config.url);
  return forge && secrets?.token ? forgeAccess(forge, secrets.token) : undefined;
}

export const pipelineRunner: ScanRunner = async ({ stack, progress }) => {
  const startedAt = new Date().toISOString();
  progress("Fetching the repository");
  const { tree, remote, branch } = await openRepository(stack.repositoryId ?? "", settingsOf(stack).ref);
  progress("Following the pipelines");
  const audit = await auditPipeline(tree, { defaultBranch: branch, forge: forgeAccessOf(remote) });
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
