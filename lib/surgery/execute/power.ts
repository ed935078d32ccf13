/** A provider that fails, or is killed, leaves a machine stopped. These calls give it its power state back. */
import { isUserError, UserError } from "../../base/user-error";
import { type CloudCall, type CloudSession, isAmong } from "../../clouds";
import type { ComparedResource } from "../../scan/types";
import type { CloudOperation } from "../plan/schema";
import type { CloudRecord } from "../remedies/revert-records";
import type { Run } from "./run";

export type Closing = Pick<CloudOperation["resources"][number], "address" | "region" | "always">;

/** Empty unless one of the changes stops it. */
export async function powerCalls(
  { read, result }: ComparedResource,
  changes: { field: string }[],
): Promise<Closing["always"]> {
  const power = read?.kind.power;
  if (!power || !changes.some(({ field }) => isAmong(power.fields, field))) return [];
  const reading = await read.session.readFresh(read.kind, read.target);
  if (reading.status !== "found") {
    const why = reading.status === "failed" ? reading.reason : "it is gone";
    throw new UserError(`${result.address} could not be read: ${why}`, "unavailable");
  }
  return JSON.parse(JSON.stringify(power.restore(read.target.id, reading.live))) as Closing["always"];
}

/** Resolves to what went wrong. */
export async function sendAlways(
  run: Run,
  session: CloudSession,
  planned: Closing,
  { secrets }: Pick<CloudRecord, "secrets">,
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
