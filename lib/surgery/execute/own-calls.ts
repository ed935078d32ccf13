/** Makes a plan's own calls for one resource. */
import { UserError } from "../../base/user-error";
import type { ComparedResource } from "../../scan/types";
import { holds, reversed } from "../plan/live-values";
import type { CloudOperation } from "../plan/schema";
import type { CloudRecord } from "../remedies/revert-records";
import type { Mender } from "./mender";
import { stale } from "./run";

export function callsMender(
  { read, result }: ComparedResource,
  { steps, region }: CloudOperation["resources"][number],
  { address, moves, secrets }: CloudRecord,
): Mender {
  if (!read?.live) throw new UserError(`${address} could not be read: ${result.reason ?? "it is gone"}`, "unavailable");
  const { session, kind, target, live } = read;
  const isDone = (): boolean => moves.every((move) => holds(kind, live, move));

  /** The interrupted call is repeated, unless the cloud shows that the work is done or that someone has stepped in. */
  function whereToResume(index: number): number {
    if (isDone()) return steps[index]?.until ? index : steps.length;
    const moved = moves.find(
      (move) => !move.added && !move.removed && !holds(kind, live, move) && !holds(kind, live, reversed(move)),
    );
    if (moved)
      throw new UserError(`Someone changed ${moved.field} while the surgery was interrupted, so it was left alone.`);
    return index;
  }

  return {
    session,
    isRepeatable: false,
    isDone,
    async expectUntouched() {
      const reading = await session.readFresh(kind, target);
      if (reading.status === "failed")
        throw new UserError(`${address} could not be read: ${reading.reason}`, "unavailable");
      if (reading.status === "absent" || !moves.every((move) => holds(kind, reading.live, reversed(move))))
        throw stale(`${address} has changed since the surgery began, so it and any after it were left alone`);
    },
    async change(begin, resumeAt) {
      for (let index = resumeAt === undefined ? 0 : whereToResume(resumeAt); index < steps.length; index++) {
        await begin(steps[index]!.summary, index);
        await session.run(steps[index]!, region, secrets);
      }
    },
    async whatDiffers() {
      const reading = await session.readFresh(kind, target);
      if (reading.status === "failed") return reading.reason;
      const unmet = reading.status === "found" ? moves.filter((move) => !holds(kind, reading.live, move)) : moves;
      return unmet.length > 0 ? `${unmet.map(({ field }) => field).join(", ")} still differs.` : undefined;
    },
  };
}
