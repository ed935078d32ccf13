import { UserError } from "../../base/user-error";
import { type Runner, withWorkingCopy } from "../../readers/plan/working-copy";
import { publish } from "../publish/publish";
import type { Comparison, ScanRequest, ScanResult } from "../types";
import { comparePlan, type PlanRequest } from "./compare-plan";

/** Lets the stack's own binary plan against a copy of the state. Its values are in clear text. */
export async function compareDeep(request: ScanRequest, runner: Runner): Promise<Comparison> {
  const { code, snapshot, signal, onProgress } = request;
  if (!code) throw new UserError("A deep scan needs the stack's code. Pair the stack with a repository folder.");
  const startedAt = new Date();
  const backend = { copyOf: await snapshot.stored() };
  const options = { ...runner, code, state: snapshot.state, backend, signal, onProgress };
  const { plan } = await withWorkingCopy(options, (copy) => copy.plan("-lock=false"));
  return { ...(await comparePlan({ ...request, plan })), startedAt };
}

export async function scanDeep(request: ScanRequest, runner: Runner): Promise<ScanResult> {
  return publish(await compareDeep(request, runner));
}

/** For a plan that was made elsewhere, such as in the user's own CI. */
export async function scanPlan(request: PlanRequest): Promise<ScanResult> {
  return publish(await comparePlan(request));
}
