import pLimit from "p-limit";
import { unlessAborted } from "../../base/cancel";
import { readerFor } from "../../readers/for-depth";
import { scanStack } from "../../scan/scan";
import type { ScanResult } from "../../scan/types";
import type { Stack } from "../../stack/types";
import { unseal } from "../runtime";
import { openStack } from "../stacks/open-stack";
import { settingsOf } from "../stacks/settings";
import { prepareTogether } from "./cohort";
import { type PostedPlan, scanPostedPlan } from "./posted-plan";
import type { ScanContext, ScanResult as PushedResult, ScanRunner } from "./runner";
import { waitOn } from "./slots";

/** Each Terraform run takes most of a gigabyte. */
const deepTurn = pLimit(2);

async function openWithState({ stack: row, scan, progress }: ScanContext): Promise<Stack> {
  if (row.repositoryId) progress("Fetching the code");
  const stack = await openStack(row.id, { requestedAt: scan.queuedAt, onProgress: progress });
  progress("Reading the state");
  waitOn(row.backendId!);
  // Until an account is used, the stack holds nothing to close.
  await stack.snapshot();
  return stack;
}

async function scanCloud(context: ScanContext): Promise<ScanResult> {
  const options = { signal: context.signal, onProgress: context.progress };
  const { depth } = settingsOf(context.stack);
  const scan = (stack: Stack): Promise<ScanResult> =>
    readerFor(stack, depth, options)
      .then((reader) => scanStack(stack, reader, undefined, options))
      .finally(stack.close);
  if (depth === "quick") return scan(await prepareTogether(() => openWithState(context)));
  if (depth === "full") return scan(await openWithState(context));
  // A repository or a backend that does not answer must fail here, where it holds up no other deep scan.
  (await openWithState(context)).close();
  context.progress("Waiting for other deep scans");
  waitOn("the turn of deep scans");
  let hasBegun = false;
  const turn = deepTurn(async () => {
    context.signal.throwIfAborted();
    hasBegun = true;
    return scan(await openWithState(context));
  });
  // Cancelled in the queue, it leaves at once. Later, it must first stop Terraform and remove its files.
  return unlessAborted(turn).catch((error: unknown) => (hasBegun ? turn : Promise.reject(error)));
}

export const terraformRunner: ScanRunner = async (context) => {
  const { sealedInput } = context.scan;
  const posted = sealedInput && unseal<PushedResult | PostedPlan>(sealedInput);
  if (posted && "report" in posted) return posted;
  const { report, evidence, memory, recheck } = await (posted ? scanPostedPlan(context, posted) : scanCloud(context));
  // A plan does not name its state's lineage, so it leaves the stack's memory as it is.
  return { report, recheck, evidence: await evidence(), memory: posted ? undefined : memory() };
};
