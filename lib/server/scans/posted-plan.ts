/** A plan that the user's own CI made. Scanning it needs neither the stack's state nor its cloud. */
import { z } from "zod";
import { UserError } from "../../base/user-error";
import { planReader } from "../../readers/plan/reader";
import { scanStack } from "../../scan/scan";
import type { ScanResult } from "../../scan/types";
import { checkPlan, type Plan } from "../../terraform/plan-json";
import { action, id } from "../access/operation";
import { requireStack } from "../access/scope";
import { db } from "../runtime";
import { openCode } from "../stacks/open-code";
import { enqueueScans } from "./enqueue";
import type { ScanContext } from "./runner";
import { readView } from "./view";

export const MAX_POSTED_PLAN_BYTES = 64 * 1024 * 1024;

export interface PostedPlan {
  plan: Plan;
  commit?: string;
}

const commit = z.string().regex(/^[\da-f]{7,64}$/, "Give the sha of the commit that was planned.");

export const postPlan = action(
  "scan:run",
  z.looseObject({ stackId: id, commit: commit.optional() }),
  async (actor, { stackId, commit, ...body }) => {
    const stack = await requireStack(actor, "scan:run", stackId);
    if (stack.kind !== "terraform") throw new UserError(`${stack.name} is not a Terraform stack, so it takes no plan.`);
    const input: PostedPlan = { plan: checkPlan(body), commit };
    const [scan] = await enqueueScans([stackId], { trigger: "upload", requestedBy: actor.name, input });
    return readView(scan!.id);
  },
);

export async function scanPostedPlan(
  { stack, signal, progress }: ScanContext,
  { plan, commit }: PostedPlan,
): Promise<ScanResult> {
  const repository = await db().repository.findUnique({ where: { id: stack.repositoryId ?? "" } });
  const code = repository ? await openCode(stack, repository, commit) : undefined;
  return scanStack({ name: stack.name, code: async () => code }, planReader(plan), undefined, {
    signal,
    onProgress: progress,
  });
}
