import { setTimeout as sleep } from "node:timers/promises";
import type { CloudCall } from "../clouds";
import { UserError, isUserError } from "../errors/user-error";
import type { ComparedResource } from "../scan/types";
import { Superseded } from "./journal";
import { holds } from "./live-values";
import type { CloudOperation } from "./plan";
import { compareTargets, type Planning } from "./planning";
import { recheck } from "./recheck";
import { draftCloudUndo, draftRevert, readRecords, type CloudRecord } from "./revert";
import { Halt, lastData, type Run, type Success } from "./run";
import { openCurrent, withStateLock } from "./state-lock";

type Progress = { resource: number; index: number };
type Planned = CloudOperation["resources"][number];
type Read = NonNullable<ComparedResource["read"]>;

/** Some APIs show a change only after a while. */
const VERIFY_WAITS_MS = [0, 500, 1_000, 2_000, 4_000, 8_000, 15_000];

export function executeCloud(run: Run, operation: CloudOperation): Promise<Success> {
  const { plan, stack, vault } = run;
  return withStateLock(run, async (locked) => {
    const interrupted = lastData<Progress>(run, "call");
    if (!interrupted) await run.step("check", "Check that the cloud and the code are as approved");
    const { state } = await openCurrent(run, await locked.read());
    const planning: Planning = { id: plan.id, stack, state, vault, access: "write" };
    if (!interrupted) {
      const { records } = await recheck(plan, () =>
        plan.undoes ? draftCloudUndo(planning, plan.undoes) : draftRevert(planning, plan.request?.targets ?? []),
      );
      await run.step("backup", "Keep the present values, for undo");
      await vault.put(plan.id, "cloud", Buffer.from(JSON.stringify({ version: 1, records })));
    }
    const records = await readRecords(run, plan.id);
    const addresses = records.map(({ address }) => address);
    const resources = await compareTargets(planning, await stack.code("deployed"), addresses);
    for (let at = interrupted?.resource ?? 0; at < records.length; at++) {
      const planned = operation.resources[at]!;
      const { read, result } = resources[at]!;
      if (!read?.live)
        throw new UserError(`${planned.address} could not be read: ${result.reason ?? "it is gone"}`, "unavailable");
      await change(run, read, planned, records[at]!, at, at === interrupted?.resource ? interrupted.index : undefined);
      await verify(run, read, records[at]!);
    }
    return {
      message: `The cloud now has the ${plan.undoes ? "earlier" : "declared"} values, and reading it again confirmed that.`,
    };
  });
}

async function change(
  run: Run,
  read: Read,
  planned: Planned,
  record: CloudRecord,
  resource: number,
  resumeAt?: number,
) {
  const send = (call: CloudCall) => read.session.run(call, planned.region, record.secrets);
  const problems: string[] = [];
  try {
    const first = resumeAt === undefined ? 0 : whereToResume(run, read, planned, record, resumeAt);
    for (let index = first; index < planned.steps.length; index++) {
      await run.step("call", planned.steps[index]!.summary, { resource, index });
      await send(planned.steps[index]!);
    }
  } catch (error) {
    if (error instanceof Superseded || !lastData(run, "call")) throw error;
    problems.push(isUserError(error) ? error.message : "It was stopped before its last call.");
  }
  for (const call of planned.always) {
    await run.cleanupStep("restore", call.summary, { resource });
    await send(call).catch((error: unknown) => {
      problems.push(`"${call.summary}" failed${isUserError(error) ? `: ${error.message}` : "."} Do it by hand.`);
    });
  }
  if (problems.length > 0)
    throw new Halt("failed", `${planned.address}: ${problems.join(" ")} Scan to see where it stands.`, false);
}

/** The interrupted call is repeated, unless the cloud shows that the work is done or that someone else has stepped in. */
function whereToResume(
  run: Run,
  { kind, live }: Read,
  planned: Planned,
  { moves }: CloudRecord,
  index: number,
): number {
  const resource = lastData<Progress>(run, "call")!.resource;
  const wasRestoring = lastData<Progress>(run, "restore")?.resource === resource;
  if (wasRestoring || moves.every((move) => holds(kind, live!, move))) {
    return planned.steps[index]?.until && !wasRestoring ? index : planned.steps.length;
  }
  const moved = moves.find(
    (move) =>
      !move.added && !move.removed && !holds(kind, live!, move) && !holds(kind, live!, { ...move, value: move.from }),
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
