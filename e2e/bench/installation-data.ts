import type { ResourceResult } from "../../lib/report/types";
import { chunks } from "../../lib/server/db/chunks";
import { dayOf, recordOpenFindings, TREND_DAYS } from "../../lib/server/overview/trend";
import { db } from "../../lib/server/runtime";
import { addStack, drifted, inSync, scanFinding } from "../integration/server/reports";

export const STACKS_PER_ACCOUNT = 10;
const RESOURCES_PER_STACK = 200;
const DAYS = 90;
const SCANS_A_DAY = 4;
export const PAST_DRIFTS = 5;

export const accountOf = (stack: number) => String(100_000_000_000 + Math.floor(stack / STACKS_PER_ACCOUNT));

/** Twenty modules of ten resources. Each round, another 2% of them drift and the last round's are mended. */
export function resourcesOf(stack: number, round: number): ResourceResult[] {
  return Array.from({ length: RESOURCES_PER_STACK }, (_, index) => {
    const module = `module.service["s${stack}-${Math.floor(index / 10)}"]`;
    const address = `${module}.aws_instance.r${index % 10}`;
    const resource =
      index % 50 === round % 50 ? drifted(address, index < 100 ? "instance_type" : "tags.Team") : inSync(address);
    const crn = `crn:aws:${accountOf(stack)}:us-east-1:aws_instance:i-${stack}x${index}`;
    return {
      ...resource,
      module,
      crn,
      account: accountOf(stack),
      compared: ["instance_type", "vpc_security_group_ids", "iam_instance_profile", "tags"],
    };
  });
}

/** Results go through the product's own recording. The unchanged scans between them are inserted as the rows they leave. */
export async function fillInstallation(accounts: number) {
  for (let stack = 0; stack < accounts * STACKS_PER_ACCOUNT; stack++) {
    if (stack % STACKS_PER_ACCOUNT === 0)
      await db().account.create({
        data: { name: `account-${stack}`, cloud: "aws", cloudId: accountOf(stack), config: {} },
      });
    const stackId = await addStack(`stack-${stack}`, "env=prod");
    const past = Array.from({ length: DAYS * SCANS_A_DAY - PAST_DRIFTS }, (_, index) => {
      const at = new Date(Date.now() - (DAYS - 0.5 - index / SCANS_A_DAY) * 86_400_000);
      return {
        stackId,
        number: index + 1,
        status: "succeeded",
        trigger: "schedule",
        queuedAt: at,
        startedAt: at,
        finishedAt: at,
      };
    });
    for (const data of chunks(past)) await db().scan.createMany({ data });
    await db().stack.update({ where: { id: stackId }, data: { scanCount: past.length } });
    for (let round = 0; round < PAST_DRIFTS; round++) await scanFinding(stackId, resourcesOf(stack, round));
  }
  await recordOpenFindings();
  await db().openSpan.updateMany({ data: { fromDay: dayOf(TREND_DAYS) } });
}
