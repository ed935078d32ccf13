import { expect, test } from "vitest";
import type { Report, ResourceResult } from "../../../lib/report/types";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { scanJob } from "../../../lib/server/scans/job";
import { pushedRunner } from "../../../lib/server/scans/pushed-report";
import { only, states } from "./finding-queries";
import { onEachDatabase, runDue } from "./installation";
import {
  addStack,
  drifted,
  inSync,
  reportOf,
  scanFailing,
  scanFinding,
  scanReporting,
  scanWith,
  stateAt,
  unchecked,
} from "./reports";

const [WEB, QUEUE, VPC] = ["aws_instance.web", "aws_sqs_queue.jobs", "module.net.aws_vpc.main"];
const part = (...addresses: string[]) => ({ scope: { addresses } });

async function push(resources: ResourceResult[], rest: Partial<Report>) {
  const scan = await use.pushReport(SYSTEM, { report: { ...reportOf(resources), ...rest } as any });
  await runDue(scanJob({ pushed: pushedRunner }));
  return use.scan(SYSTEM, scan);
}

onEachDatabase("a partial report", () => {
  test("changes only what is in its scope", async () => {
    const id = await addStack("app");
    const vpc = { ...drifted(VPC, "cidr_block"), account: "222222222222" };
    const whole = await scanFinding(id, [drifted(`${WEB}[0]`, "ami"), drifted(`${WEB}[1]`, "ami"), inSync(QUEUE), vpc]);
    const outside = () =>
      db().resourceVersion.findMany({ where: { key: { in: [QUEUE, VPC] } }, orderBy: { key: "asc" } });
    const before = { versions: await outside(), finding: await only({ q: "cidr_block" }) };

    const report = { ...reportOf([inSync(`${WEB}[0]`)]), ...part(WEB) };
    const partial = await scanWith(id, async () => ({ report, evidence: { files: {}, diffs: [] } }));
    expect({ versions: await outside(), finding: await only({ q: "cidr_block" }) }).toEqual(before);
    expect(await states()).toEqual({
      [`${WEB}[0] ami`]: "resolved",
      [`${WEB}[1] ami`]: "resolved",
      [`${VPC} cidr_block`]: "open",
    });
    const stack = await use.stack(SYSTEM, { id });
    expect(stack).toMatchObject({ health: "ok", reportScanId: whole, counts: { drift: 1, "in-sync": 2 } });
    expect(stack.accounts).toHaveLength(2);
    expect((await use.tree(SYSTEM, { q: "jobs" })).items).toHaveLength(1);

    expect(await use.scanReport(SYSTEM, { id: partial })).toEqual(report);
    expect((await use.scanReport(SYSTEM, { id: whole })).summary).toMatchObject({ drift: 3, "in-sync": 1 });
    const { differences } = await use.compareScans(SYSTEM, { from: whole, to: partial });
    expect(differences.map(({ kind, address }) => `${kind} ${address}`).sort()).toEqual([
      `resolved ${WEB}[0]`,
      `resolved ${WEB}[1]`,
    ]);
    const shown = (key: string) => use.resource(SYSTEM, { stackId: id, key });
    expect((await shown(VPC)).inspection.files).toMatchObject([{ file: "main.tf" }]);
    expect((await shown(`${WEB}[0]`)).inspection.resource.status).toBe("in-sync");

    await scanReporting(id, [drifted(QUEUE, "delay_seconds")], part(QUEUE));
    expect(await only({ q: QUEUE })).toMatchObject({ lastCleanScanId: whole });
  });

  test("does not make the rest of a stack healthy", async () => {
    const id = await addStack("app");
    const healthAfter = async (address: string) => {
      await scanReporting(id, [inSync(address)], part(address));
      return (await use.stack(SYSTEM, { id })).health;
    };
    expect(await healthAfter(WEB)).toBe("partial");
    await scanFinding(id, [inSync(WEB), unchecked(QUEUE)]);
    expect([await healthAfter(WEB), await healthAfter(QUEUE)]).toEqual(["partial", "ok"]);
    await scanFailing(id);
    expect(await healthAfter(WEB)).toBe("failed");
  });

  test("is pushed, and one that arrives late yields only where a newer one spoke", async () => {
    const minutesAgo = (minutes: number) => ({ startedAt: new Date(Date.now() - minutes * 60_000).toISOString() });
    await push([drifted(WEB, "ami"), inSync(QUEUE)], { ...minutesAgo(9), ...stateAt(1) });
    const partial = await push([inSync(WEB)], { ...part(WEB), ...minutesAgo(1), ...stateAt(3) });
    expect(partial).toMatchObject({ status: "succeeded", ...part(WEB) });
    await push([drifted(WEB, "ami"), drifted(QUEUE, "delay_seconds")], { ...minutesAgo(5), ...stateAt(2) });
    expect(await states()).toEqual({ [`${WEB} ami`]: "resolved", [`${QUEUE} delay_seconds`]: "open" });
    expect((await use.stacks(SYSTEM, {})).items).toMatchObject([{ counts: { drift: 1, "in-sync": 1 }, warnings: [] }]);

    expect(await push([inSync(QUEUE)], { ...part(QUEUE), ...minutesAgo(7) })).toMatchObject({ status: "cancelled" });
    await expect(push([inSync(QUEUE)], part(WEB))).rejects.toThrow("outside its scope");
  });
});
