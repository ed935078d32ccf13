import { setTimeout as sleep } from "node:timers/promises";
import { UserError, isUserError } from "../../base/user-error";
import { parseCrn, type CloudCall, type CloudSession } from "../../clouds";
import type { ComparedResource } from "../../scan/types";
import { evaluateCode } from "../../stack/evaluate";
import { providerKey, providerUses } from "../../stack/provider-uses";
import { holds, reversed } from "../plan/live-values";
import { compareTargets, type Planning } from "../plan/planning";
import { recheck } from "../plan/recheck";
import type { CloudOperation } from "../plan/schema";
import { enforcePolicy } from "../policy/check";
import { draftCloudUndo, draftRevert, readRecords, type CloudRecord } from "../remedies/revert";
import { Superseded } from "./journal";
import { Halt, stale, type Run, type Success } from "./run";
import { openCurrent, withStateLock } from "./state-lock";

type Planned = CloudOperation["resources"][number];
type Read = NonNullable<ComparedResource["read"]>;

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
    const planning: Planning = { id: plan.id, stack, state, vault, access: "write" };
    if (!earlier) await checkAndKeep(run, planning);
    const records = await readRecords(run, plan.id);
    const addresses = records.map(({ address }) => address);
    const resources = await compareTargets(planning, await stack.code("deployed"), addresses);
    for (let at = earlier?.resource ?? 0; at < records.length; at++) {
      const [planned, record] = [operation.resources[at]!, records[at]!];
      const { read, result } = resources[at]!;
      if (!read?.live)
        throw new UserError(`${planned.address} could not be read: ${result.reason ?? "it is gone"}`, "unavailable");
      const own = earlier?.resource === at ? earlier : undefined;
      const isDone =
        own?.phase === "verifying" ||
        (own?.phase === "given-up" && record.moves.every((move) => holds(read.kind, read.live!, move)));
      if (own?.phase === "calling" || own?.phase === "restoring") await change(run, read, planned, record, at, own);
      else if (!isDone) {
        if (earlier && run.settleOnly)
          throw new Halt("failed", `It was interrupted before it changed ${planned.address}.`, true);
        if (earlier) await enforcePolicy(run);
        if (earlier || at > 0) await expectUntouched(read, record);
        await change(run, read, planned, record, at);
      }
      await verify(run, read, record);
    }
    return {
      message: `The cloud now has the ${plan.undoes ? "earlier" : "declared"} values, and reading it again confirmed that.`,
    };
  });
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
    const record = (await readRecords(run, run.plan.id))[progress.resource]!;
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

async function checkAndKeep(run: Run, planning: Planning): Promise<void> {
  const { plan, stack, vault } = run;
  const { state } = planning;
  const draft = await recheck(plan, () =>
    plan.undoes ? draftCloudUndo(planning, plan.undoes) : draftRevert(planning, plan.request?.targets ?? []),
  );
  const code = await stack.code("deployed");
  const uses = providerUses(state, code && (await evaluateCode(code, state)));
  const records = draft.records.map((record): CloudRecord => {
    const instance = state.instances.get(record.address);
    return { ...record, provider: instance && uses.find(({ key }) => key === providerKey(instance.provider)) };
  });
  await run.step("backup", "Keep the present values, for undo");
  await vault.put(plan.id, "cloud", Buffer.from(JSON.stringify({ version: 1, records })));
}

/** Earlier resources, or an interruption, may have taken a long time since the plan was checked. */
async function expectUntouched({ session, kind, target }: Read, { address, moves }: CloudRecord): Promise<void> {
  const reading = await session.readFresh(kind, target);
  if (reading.status === "failed")
    throw new UserError(`${address} could not be read: ${reading.reason}`, "unavailable");
  if (reading.status === "absent" || !moves.every((move) => holds(kind, reading.live, reversed(move)))) {
    throw stale(`${address} has changed since the surgery began, so it and any after it were left alone`);
  }
}

async function change(
  run: Run,
  read: Read,
  planned: Planned,
  record: CloudRecord,
  resource: number,
  resumed?: Progress,
) {
  const problems: string[] = [];
  let hasBegun = resumed !== undefined;
  try {
    for (
      let index = resumed ? whereToResume(read, planned, record, resumed) : 0;
      index < planned.steps.length;
      index++
    ) {
      await run.step("call", planned.steps[index]!.summary, { resource, index });
      hasBegun = true;
      await read.session.run(planned.steps[index]!, planned.region, record.secrets);
    }
  } catch (error) {
    if (error instanceof Superseded || !hasBegun) throw error;
    problems.push(isUserError(error) ? error.message : "It was stopped before its last call.");
  }
  problems.push(...(await sendAlways(run, read.session, planned, record)));
  if (problems.length === 0) return;
  await giveUp(run, planned);
  throw new Halt("failed", `${planned.address}: ${problems.join(" ")} Scan to see where it stands.`, false);
}

/** Resolves to what went wrong. */
async function sendAlways(
  run: Run,
  session: CloudSession,
  planned: Planned,
  { secrets }: CloudRecord,
): Promise<string[]> {
  const problems: string[] = [];
  for (const call of planned.always as CloudCall[]) {
    await run.cleanupStep("restore", call.summary);
    await session.run(call, planned.region, secrets).catch((error: unknown) => {
      problems.push(`"${call.summary}" failed${isUserError(error) ? `: ${error.message}` : "."} Do it by hand.`);
    });
  }
  return problems;
}

function giveUp(run: Run, { address }: Planned): Promise<void> {
  return run.cleanupStep("give-up", `Leave ${address} unfinished`);
}

/** The interrupted call is repeated, unless the cloud shows that the work is done or that someone else has stepped in. */
function whereToResume(
  { kind, live }: Read,
  planned: Planned,
  { moves }: CloudRecord,
  { index, phase }: Progress,
): number {
  if (phase === "restoring") return planned.steps.length;
  if (moves.every((move) => holds(kind, live!, move)))
    return planned.steps[index]?.until ? index : planned.steps.length;
  const moved = moves.find(
    (move) => !move.added && !move.removed && !holds(kind, live!, move) && !holds(kind, live!, reversed(move)),
  );
  if (moved)
    throw new UserError(`Someone changed ${moved.field} while the surgery was interrupted, so it was left alone.`);
  return index;
}

async function verify(run: Run, { session, kind, target }: Read, { address, moves }: CloudRecord): Promise<void> {
  await run.cleanupStep("verify", `Read ${address} again`);
  let problem = "";
  for (const wait of VERIFY_WAITS_MS) {
    await sleep(wait);
    const reading = await session.readFresh(kind, target);
    const unmet = reading.status === "found" ? moves.filter((move) => !holds(kind, reading.live, move)) : moves;
    if (unmet.length === 0) return;
    problem =
      reading.status === "failed" ? reading.reason : `${unmet.map(({ field }) => field).join(", ")} still differs.`;
  }
  throw new Halt(
    "failed",
    `The calls for ${address} were made, but reading it again did not confirm them: ${problem}`,
    false,
  );
}
