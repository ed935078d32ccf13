/** Starts again the machines that a saved plan's apply stopped and did not finish with. */
import { isUserError } from "../../base/user-error";
import type { ComparedResource } from "../../scan/types";
import { toInstanceAddress } from "../../terraform/address";
import { type Closing, powerCalls, sendAlways } from "../execute/power";
import { lastData, type Run } from "../execute/run";
import type { Planning } from "../plan/planning";
import type { Subject } from "../plan/schema";
import { sweep } from "./revert";

/** Journalled with the apply, since afterwards nothing tells which machines were running. */
export async function closingsOf(subjects: Subject[], resources: ComparedResource[]): Promise<Closing[]> {
  const closings: Closing[] = [];
  for (const { address, action, changes } of subjects) {
    const resource = resources.find(({ result }) => result.address === address);
    const always = resource && action === "update" ? await powerCalls(resource, changes) : [];
    if (always.length > 0) closings.push({ address, region: resource!.read!.target.region, always });
  }
  return closings;
}

export async function restart(run: Run, planning: Planning): Promise<void> {
  for (const closing of lastData<{ closings?: Closing[] }>(run, "apply")?.closings ?? []) {
    const [resource] = await sweep(planning, [{ address: toInstanceAddress(closing.address), moves: [] }]).catch(
      (error: unknown) => (isUserError(error) ? [] : Promise.reject(error)),
    );
    const problems = resource?.read
      ? await sendAlways(run, resource.read.session, closing, { secrets: {} })
      : [`${closing.address} may be left stopped. Check it by hand.`];
    for (const problem of problems) run.remark(problem);
  }
}
