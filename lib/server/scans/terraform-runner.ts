import pLimit from "p-limit";
import { inTurn } from "../../base/cancel";
import { readerFor } from "../../readers/for-depth";
import { compare } from "../../scan/compare";
import { resultOf } from "../../scan/scan";
import type { Stack } from "../../stack/types";
import { indexState } from "../events/name-index";
import { isReread } from "../events/rereads";
import { namedQueues } from "../events/sources/queues";
import { log } from "../log";
import { unseal } from "../runtime";
import { openStack } from "../stacks/open-stack";
import { settingsOf } from "../stacks/settings";
import { noteCommits } from "../timeline/milestones";
import { prepareTogether } from "./cohort";
import { addProviderAccounts } from "./deep-accounts";
import { type PostedPlan, scanPostedPlan } from "./posted-plan";
import { compareAgain, type Compared } from "./reread";
import type { ScanContext, ScanResult, ScanRunner } from "./runner";
import { waitOn } from "./slots";
import { keepWarm } from "./warm-code";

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

async function compareWhole(context: ScanContext): Promise<Compared> {
  const options = { signal: context.signal, onProgress: context.progress };
  const { depth } = settingsOf(context.stack);
  const scan = async (stack: Stack): Promise<Compared> => {
    try {
      const comparison = await compare(stack, await readerFor(stack, depth, options), undefined, options);
      if (depth === "deep") await addProviderAccounts(comparison, stack.connect("read"));
      return { stack, comparison };
    } finally {
      stack.close();
    }
  };
  if (depth === "quick") return scan(await prepareTogether(() => openWithState(context)));
  if (depth === "full") return scan(await openWithState(context));
  // A repository or a backend that does not answer must fail here, where it holds up no other deep scan.
  const stack = await openWithState(context);
  if (deepTurn.activeCount + deepTurn.pendingCount < deepTurn.concurrency) return deepTurn(scan, stack);
  // The code and the state may change while it waits.
  stack.close();
  context.progress("Waiting for other deep scans");
  waitOn("the turn of deep scans");
  return inTurn(deepTurn, async () => scan(await openWithState(context)), context.signal);
}

export const terraformRunner: ScanRunner = async (context) => {
  const posted = unseal<ScanResult | PostedPlan>(context.scan.sealedInput);
  if (posted && "report" in posted) return posted;
  if (posted) {
    // A plan does not name its state's lineage, so it leaves the stack's memory as it is.
    const { report, evidence, recheck } = await scanPostedPlan(context, posted);
    return { report, recheck, evidence: await evidence() };
  }
  const isAgain = isReread(context.scan);
  const { stack, comparison } = await (isAgain ? compareAgain(context) : compareWhole(context));
  const { report, evidence, memory, recheck } = await resultOf(stack, comparison);
  const { state, whyStale } = await stack.snapshot();
  await indexState(context.stack.id, state, report);
  if (!isAgain)
    await noteCommits(context.stack, stack).catch((err: unknown) => log.warn({ err }, "the timeline lacks commits"));
  // Without events, nothing would use what it keeps.
  const isWanted = isAgain || (report.mode !== "deep" && (await namedQueues()).length > 0);
  if (isWanted) await keepWarm(context.stack, stack, comparison);
  return { report, recheck, whyStale, evidence: await evidence(), memory: memory() };
};
