import { scanDeep } from "../../scan/deep/deep-scan";
import { scanStack } from "../../scan/scan-stack";
import type { ActorWindow, ScanResult } from "../../scan/types";
import type { Stack } from "../db/client";
import { identityOf } from "../findings/sightings";
import { db } from "../runtime";
import { openStack } from "../stacks/open-stack";
import { settingsOf } from "../stacks/settings";
import { prepareTogether } from "./cohort";
import { runnerFor } from "./deep-runner";
import { scanPostedPlan } from "./posted-plan";
import type { ScanContext, ScanRunner } from "./runner";

/** Audit logs lag by up to a quarter of an hour, so later scans look again for a while. */
const LOOK_AGAIN_MS = 24 * 3_600_000;

/** From the last clean scan to the first drifted one. */
async function actorWindow(stack: Stack): Promise<ActorWindow> {
  const findings = await db().finding.findMany({
    where: { stackId: stack.id, state: { not: "resolved" } },
    select: { address: true, field: true, actor: true, openedAt: true, lastCleanAt: true },
  });
  const known = new Map(findings.map((finding) => [identityOf(finding), finding]));
  const lastComplete = await db().scan.findUnique({
    where: { id: stack.reportScanId ?? "" },
    select: { startedAt: true },
  });
  return (address, field = "") => {
    const finding = known.get(identityOf({ address, field }));
    if (!finding) return { from: lastComplete?.startedAt ?? undefined, to: new Date() };
    const settled =
      Object.keys(finding.actor ?? {}).length > 0 || Date.now() - finding.openedAt.getTime() > LOOK_AGAIN_MS;
    return settled ? undefined : { from: finding.lastCleanAt ?? undefined, to: finding.openedAt };
  };
}

async function scanCloud({ stack, signal, progress }: ScanContext): Promise<ScanResult> {
  const window = await actorWindow(stack);
  const opened = await prepareTogether(() => openStack(stack, { signal, onProgress: progress }));
  try {
    const request = { ...opened.request, actorWindow: window };
    if (!settingsOf(stack).deepScan) return await scanStack(request);
    return await scanDeep(request, await runnerFor(stack, request.snapshot.state));
  } finally {
    opened.close();
  }
}

export const terraformRunner: ScanRunner = async (context) => {
  const isPosted = context.scan.sealedInput !== null;
  const { report, evidence, memory } = await (isPosted ? scanPostedPlan(context) : scanCloud(context));
  // A plan does not name its state's lineage, so it leaves the stack's memory as it is.
  return { report, evidence: await evidence(), memory: isPosted ? undefined : memory() };
};
