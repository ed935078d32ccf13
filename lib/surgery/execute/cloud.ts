/** Runs a revert, or its undo, one resource after another under the state's lock. */
import { setTimeout as sleep } from "node:timers/promises";
import { UserError, isUserError } from "../../base/user-error";
import { parseCrn } from "../../clouds";
import { evaluateCode } from "../../stack/evaluate";
import { providerKey, providerUses } from "../../stack/provider-uses";
import type { Planning } from "../plan/planning";
import { recheck } from "../plan/recheck";
import type { CloudOperation } from "../plan/schema";
import { withProviders } from "../plan/stack-providers";
import { enforcePolicy } from "../policy/check";
import { draftCloudUndo, draftRevert, sweep } from "../remedies/revert";
import { type CloudRecord, keepRecords, readRecords } from "../remedies/revert-records";
import { Superseded } from "./journal";
import type { Mender } from "./mender";
import { callsMender } from "./own-calls";
import { sendAlways } from "./power";
import { providerMender } from "./provider-update";
import { Halt, stale, type Run, type Success } from "./run";
import { openCurrent, withStateLock } from "./state-lock";

type Planned = CloudOperation["resources"][number];

/** The last call that was journalled, and what has happened to its resource since. */
interface Progress {
  resource: number;
  index: number;
  /** `given-up`: its `always` calls were made without the work being finished. */
  phase: "calling" | "restoring" | "given-up" | "verifying";
}

/** Some APIs show a change only after a while. */
const VERIFY_WAITS_MS = [0, 500, 1_000, 2_000, 4_000, 8_000, 15_000];

export function executeCloud(run: Run, operation: CloudOperation): Promise<Success> {
  const { plan, stack, vault } = run;
  return withStateLock(run, async (locked) => {
    const earlier = progressOf(run);
    if (!earlier) await run.step("check", "Check that the cloud and the code are as approved");
    const { state } = await openCurrent(run, await locked.read());
    const planning: Planning = { id: plan.id, stack, state, vault, access: "write", depth: plan.depth };
    if (!earlier) await checkAndKeep(run, planning, operation);
    const records = await readRecords(vault, plan.id);
    const called = records.filter(({ update }) => !update);
    const swept = await sweep(planning, called);
    await withProviders(planning, { writable: true }, async (providers) => {
      for (let at = earlier?.resource ?? 0; at < records.length; at++) {
        const [planned, record] = [operation.resources[at]!, records[at]!];
        const instance = state.instances.get(record.address);
        if (!instance) throw stale(`${record.address} is no longer in the state`);
        const mender = record.update
          ? await providerMender(run, providers, instance, planned, record.update)
          : callsMender(swept[called.indexOf(record)]!, planned, record);
        await mend(run, mender, { planned, record, at }, earlier);
      }
    });
    return {
      message: `The cloud now has the ${plan.undoes ? "earlier" : "declared"} values, and reading it again confirmed that.`,
    };
  });
}

interface Turn {
  planned: Planned;
  record: CloudRecord;
  at: number;
}

async function mend(run: Run, mender: Mender, turn: Turn, earlier: Progress | undefined): Promise<void> {
  const { planned, record, at } = turn;
  const own = earlier?.resource === at ? earlier : undefined;
  if (own?.phase === "calling" || own?.phase === "restoring") await change(run, mender, turn, own);
  else if (own?.phase !== "verifying" && !(own && mender.isDone())) {
    if (earlier && run.settleOnly)
      throw new Halt("failed", `It was interrupted before it changed ${planned.address}.`, true);
    if (earlier) await enforcePolicy(run);
    // Earlier resources, or an interruption, may have taken a long time since the plan was checked.
    if (earlier || at > 0 || record.update) await mender.expectUntouched(own !== undefined);
    await change(run, mender, turn);
  }
  await verify(run, mender, planned);
}

/**
 * For a run that ends before it could reach the resource that an earlier one left half changed, such as an instance
 * that was stopped. It needs neither the lock, the state nor the code.
 */
export async function restoreStranded(run: Run, operation: CloudOperation): Promise<void> {
  const progress = progressOf(run);
  if (progress?.phase !== "calling" && progress?.phase !== "restoring") return;
  const planned = operation.resources[progress.resource]!;
  if (planned.always.length === 0) return;
  try {
    const record = (await readRecords(run.vault, run.plan.id))[progress.resource]!;
    const { account } = parseCrn(planned.crn);
    const connection = record.provider && (await run.stack.connect("write")({ ...record.provider, account }));
    if (!connection || "skipped" in connection || (await connection.session.identity()).account !== account) {
      throw new UserError(`There are no credentials for the account ${account}.`);
    }
    const problems = await sendAlways(run, connection.session, planned, record);
    if (problems.length > 0) return run.remark(problems.join(" "));
    await giveUp(run, planned);
    run.remark(`${planned.address} was left half changed, so its closing calls were made all the same.`);
  } catch (error) {
    if (error instanceof Superseded) throw error;
    const calls = planned.always.filter((call) => !call.until).map(({ summary }) => `"${summary}"`);
    run.remark(`${planned.address} is left half changed. Run the plan again, or do this by hand: ${calls.join(", ")}.`);
  }
}

function progressOf({ entries }: Run): Progress | undefined {
  const at = entries.findLastIndex(({ step }) => step === "call");
  if (at === -1) return undefined;
  const phases: Record<string, Progress["phase"]> = {
    restore: "restoring",
    "give-up": "given-up",
    verify: "verifying",
  };
  const last = entries.slice(at).findLast(({ step }) => step in phases);
  return {
    ...(entries[at]!.data as { resource: number; index: number }),
    phase: phases[last?.step ?? ""] ?? "calling",
  };
}

async function checkAndKeep(run: Run, planning: Planning, operation: CloudOperation): Promise<void> {
  const { plan, stack, vault } = run;
  const { state } = planning;
  const draft = await recheck(plan, () =>
    plan.undoes ? draftCloudUndo(planning, plan.undoes) : draftRevert(planning, plan.request?.targets ?? [], operation),
  );
  const code = await stack.code("deployed");
  const uses = providerUses(state, code && (await evaluateCode(code, state)));
  const records = draft.records.map((record): CloudRecord => {
    const instance = state.instances.get(record.address);
    return { ...record, provider: instance && uses.find(({ key }) => key === providerKey(instance.provider)) };
  });
  await run.step("backup", "Keep the present values, for undo");
  await keepRecords(vault, plan.id, records);
}

async function change(run: Run, mender: Mender, { planned, record, at }: Turn, resumed?: Progress): Promise<void> {
  const problems: string[] = [];
  let hasBegun = resumed !== undefined;
  const begin = async (label: string, index: number): Promise<void> => {
    await run.step("call", label, { resource: at, index });
    hasBegun = true;
  };
  try {
    if (resumed?.phase !== "restoring") await mender.change(begin, resumed?.index);
  } catch (error) {
    if (error instanceof Superseded || !hasBegun) throw error;
    problems.push(isUserError(error) ? error.message.replace(/\w$/, "$&.") : "It was stopped before its last call.");
  }
  if (mender.session) problems.push(...(await sendAlways(run, mender.session, planned, record)));
  if (problems.length === 0) return;
  await giveUp(run, planned);
  const advice = mender.isRepeatable
    ? "A part of the change may have been made. Once the cause is gone, run the plan again to finish it."
    : "Scan to see where it stands.";
  throw new Halt("failed", `${planned.address}: ${problems.join(" ")} ${advice}`, mender.isRepeatable);
}

function giveUp(run: Run, { address }: Planned): Promise<void> {
  return run.cleanupStep("give-up", `Leave ${address} unfinished`);
}

async function verify(run: Run, mender: Mender, { address }: Planned): Promise<void> {
  await run.cleanupStep("verify", `Read ${address} again`);
  let problem: string | undefined;
  for (const wait of VERIFY_WAITS_MS) {
    await sleep(wait);
    problem = await mender
      .whatDiffers()
      .catch((error: unknown) => (isUserError(error) ? error.message : Promise.reject(error)));
    if (problem === undefined) return;
  }
  throw new Halt(
    "failed",
    `The change to ${address} was sent, but reading it again did not confirm it: ${problem}`,
    false,
  );
}
