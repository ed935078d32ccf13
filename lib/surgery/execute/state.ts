import { sha256 } from "../../secrets/encryption";
import type { LockedState, StoredState } from "../../backends/contract";
import { WriteConflict } from "../../backends/lock-info";
import { poll } from "../../base/retry";
import { UserError, isUserError } from "../../base/user-error";
import type { InstanceAddress } from "../../terraform/address";
import { parseState, type State } from "../../terraform/state";
import { removeInstance, restoreInstance } from "../../terraform/state-edit";
import { isStateError } from "../../terraform/state-error";
import type { StateOperation } from "../plan/schema";
import { fingerprintObjects, objectsAt, obstacleToRestoring, openBackup } from "../remedies/excise";
import { lastData, stale, type Run, type Success } from "./run";
import { openCurrent, WAITS, withStateLock, type CurrentState } from "./state-lock";

/** SHA-256 of the stored bytes on each side of a write, by which its fate can be told afterwards. */
type Write = { before: string; after: string; serial: number };

const MAX_WRITES = 8;
const SPACE = 0x20;

const PART_LABELS = {
  "drop-digest": "Drop the old digest",
  put: "Write the state, if it is unchanged",
  "put-digest": "Record the new digest",
};

/** Each turn reads what is really there, so the same loop serves a first try, a conflict and a recovery. */
export function executeState(run: Run, operation: StateOperation): Promise<Success> {
  const address = operation.address as InstanceAddress;
  const isDone = (state: State) => (objectsAt(state, address).length === 0) === (operation.action === "remove");
  const done = (serial: number): Success => {
    const did = operation.action === "remove" ? `Removed ${address} from` : `Put ${address} back into`;
    return { message: `${did} the state, which now has serial ${serial}.` };
  };

  return withStateLock(run, async (locked) => {
    let write = lastData<Write>(run, "write");
    let failure: UserError | undefined;
    let wasAccepted = false;
    const turn = async (attempt: number): Promise<Success | undefined> => {
      if (write) await run.cleanupStep("verify", "Read the state back");
      else await run.step("check", "Check that the instance is as approved");
      let current: CurrentState;
      try {
        current = await readMending(run, locked);
      } catch (error) {
        if (!write || !isUserError(error) || error.code !== "unavailable") throw error;
        if (!wasAccepted) throw failure instanceof WriteConflict ? error : unknownFate(write, error);
        run.remark(`The store accepted the write, but it could not be read back. ${error.message}`);
        return done(write.serial);
      }
      const found = sha256(current.stored.bytes);
      if (write && isDone(current.state) && !(failure instanceof WriteConflict && found !== write.after)) {
        if (found === write.after) await locked.settle?.(current.stored.bytes);
        return done(current.state.serial);
      }
      // The write may have landed and been reversed on purpose since. It must not be made twice.
      if (write && found !== write.before && !(failure instanceof WriteConflict)) {
        throw stale("the state was rewritten after Suture's write was interrupted");
      }
      if (failure && (attempt > MAX_WRITES || failure.code === "forbidden")) {
        throw new UserError(`${failure.message} The state is as it was.`, failure.code);
      }
      const bytes = await edit(run, operation, current);
      await run.step("backup", `Back up the state at serial ${current.state.serial}`);
      await run.vault.put(run.plan.id, "state", current.stored.bytes);
      if (run.plan.location.type === "local") await run.vault.put(run.plan.id, "next-state", bytes);
      write = { before: found, after: sha256(bytes), serial: current.state.serial + 1 };
      await run.step("write", `Prepare serial ${write.serial}`, write);
      failure = await tryWrite(run, locked, bytes, current.stored);
      wasAccepted = !failure;
      return failure ? undefined : turn(attempt);
    };
    return (await poll(turn, WAITS))!;
  });
}

function unknownFate({ serial }: Write, cause: UserError): UserError {
  const known = `It is not known whether the write of serial ${serial} landed: it was not confirmed, and the state could not be read back.`;
  const way = "Run the plan again, which finds out and never writes twice.";
  return new UserError(`${known} ${cause.message} ${way}`, "unavailable", { cause });
}

async function tryWrite(run: Run, locked: LockedState, bytes: Buffer, previous: StoredState) {
  try {
    await locked.write(bytes, previous, (part) =>
      (part === "put-digest" ? run.cleanupStep : run.step)(part, PART_LABELS[part]),
    );
    return undefined;
  } catch (error) {
    if (isUserError(error)) return error;
    throw error;
  }
}

/** The stored bytes of the next state, after checking the plan's assumptions and then the edit itself. */
async function edit(run: Run, { action, fingerprint, ...operation }: StateOperation, current: CurrentState) {
  const address = operation.address as InstanceAddress;
  const backup = action === "restore" ? await openBackup(run.stack, run.vault, run.plan.undoes ?? "") : undefined;
  const objects = objectsAt((backup ?? current).state, address);
  if (objects.length === 0) throw stale(`${address} is no longer in the state`);
  if ((await fingerprintObjects(objects, run.plan.id)) !== fingerprint)
    throw stale(`${address} has changed in the state`);
  const obstacle = backup && obstacleToRestoring(current.state, objects);
  if (obstacle) throw stale(obstacle);

  const plain = backup ? restoreInstance(current.plain, backup.plain, address) : removeInstance(current.plain, address);
  const next = parseState(plain, "The edited state");
  const size = (state: State) => state.instances.size + state.deposed.length;
  const isExact =
    next.serial === current.state.serial + 1 &&
    size(next) === size(current.state) + (backup ? objects.length : -objects.length) &&
    objectsAt(next, address).length === (backup ? objects.length : 0);
  if (!isExact) throw new Error("The edit would change more than its target, so it was not written.");
  return current.seal(plain, next.serial);
}

/** A local state is rewritten in place, so a crash in mid-write can tear it. The backup then takes its place. */
async function readMending(run: Run, locked: LockedState): Promise<CurrentState> {
  const stored = await locked.read();
  try {
    return await openCurrent(run, stored);
  } catch (error) {
    const wasWriting = run.entries.findLast(({ step }) => step === "put" || step === "finish")?.step === "put";
    if (!isStateError(error) || !wasWriting || !stored) throw error;
    const [backup, next] = [await run.vault.get(run.plan.id, "state"), await run.vault.get(run.plan.id, "next-state")];
    if (!backup || !next || !isTornBetween(stored.bytes, backup, next)) throw error;
    await run.cleanupStep("repair", "Restore the half-written state from its backup");
    await run.vault.put(run.plan.id, "torn-state", stored.bytes);
    await locked.write(backup, stored);
    return openCurrent(run, await locked.read());
  }
}

/** Whether our own write could have left these bytes. Damage of any other origin may hide newer work, and is left alone. */
function isTornBetween(found: Buffer, before: Buffer, after: Buffer): boolean {
  const [shorter, longer] = [Math.min(before.length, after.length), Math.max(before.length, after.length)];
  if (found.length < shorter || found.length > longer) return false;
  return found.every((byte, at) => byte === (before[at] ?? SPACE) || byte === (after[at] ?? SPACE));
}
