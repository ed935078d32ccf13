import pLimit from "p-limit";
import { scanDeep } from "../../scan/deep/deep-scan";
import { scanStack } from "../../scan/scan-stack";
import type { ScanResult } from "../../scan/types";
import { type OpenStack, openStack } from "../stacks/open-stack";
import { settingsOf } from "../stacks/settings";
import { prepareTogether } from "./cohort";
import { runnerFor } from "./deep-runner";
import { scanPostedPlan } from "./posted-plan";
import type { ScanContext, ScanRunner } from "./runner";

/** Each Terraform run takes most of a gigabyte. */
const deepTurn = pLimit(2);

async function scanCloud({ stack, signal, progress }: ScanContext): Promise<ScanResult> {
  const open = (): Promise<OpenStack> => openStack(stack, { signal, onProgress: progress });
  if (!settingsOf(stack).deepScan) {
    const { request, close } = await prepareTogether(open);
    return scanStack(request).finally(close);
  }
  progress("Waiting for other deep scans");
  return deepTurn(async () => {
    signal.throwIfAborted();
    const { request, close } = await open();
    return runnerFor(stack, request.snapshot.state)
      .then((runner) => scanDeep(request, runner))
      .finally(close);
  });
}

export const terraformRunner: ScanRunner = async (context) => {
  const isPosted = context.scan.sealedInput !== null;
  const { report, evidence, memory } = await (isPosted ? scanPostedPlan(context) : scanCloud(context));
  // A plan does not name its state's lineage, so it leaves the stack's memory as it is.
  return { report, evidence: await evidence(), memory: isPosted ? undefined : memory() };
};
