import { expect, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { pruneHistory } from "../../../lib/server/schedule/retention";
import { openShare } from "../../../lib/server/shares/open";
import { addUser, onEachDatabase } from "./installation";
import {
  ACCOUNT,
  addStack,
  drifted,
  inSync,
  reportOf,
  scanFailing,
  scanFinding,
  scanWith,
  SOURCE,
  unchecked,
} from "./reports";

const rows = async () =>
  (await db().resourceVersion.count()) +
  (await db().source.count()) +
  (await db().finding.count()) +
  (await db().findingEvent.count()) +
  (await db().scan.count());
const labels = async (input: Parameters<typeof use.tree>[1]) =>
  (await use.tree(SYSTEM, input)).items.map(({ label }) => label);
const many = (count: number) =>
  Array.from({ length: count }, (_, index) => inSync(`aws_sqs_queue.q${String(index).padStart(3, "0")}`));

onEachDatabase("scan history", () => {
  test("an unchanged scan adds one row, and every scan's report can be read back", async () => {
    const stack = await addStack("app");
    const resources = [drifted("aws_instance.web", "ami"), ...many(300)];
    const first = await scanFinding(stack, resources);
    const before = await rows();
    await scanFinding(stack, resources);
    expect(await rows()).toBe(before + 1);

    const last = await scanFinding(stack, [inSync("aws_instance.web"), ...many(299)]);
    expect((await use.scanReport(SYSTEM, { id: first })).resources).toEqual(resources);
    expect((await use.scanReport(SYSTEM, { id: last })).resources).toHaveLength(300);
    expect((await use.compareScans(SYSTEM, { from: first, to: last })).differences).toEqual([
      { kind: "resolved", address: "aws_instance.web", field: "ami", before: "old → new", after: null },
      { kind: "removed", address: "aws_sqs_queue.q299", field: "", before: "in-sync", after: null },
    ]);
    const denied = await scanFinding(stack, [unchecked("aws_instance.web"), ...many(300)]);
    expect((await use.compareScans(SYSTEM, { from: first, to: denied })).differences).toMatchObject([
      { kind: "unread" },
    ]);
  });

  test("the tree rolls counts up, pages, filters and searches", async () => {
    const stackId = await addStack("app");
    const inModule = { ...drifted("module.web.aws_instance.this", "ami"), module: "module.web" };
    const scanId = await scanFinding(stackId, [...many(5), inModule]);
    await addStack("new");

    expect((await use.tree(SYSTEM, {})).items).toMatchObject([
      { label: ACCOUNT, counts: { drift: 1, "in-sync": 5 } },
      { label: "No account" },
    ]);
    expect((await use.tree(SYSTEM, { parent: { account: "" } })).items).toMatchObject([
      { label: "new", problem: "Not scanned yet" },
    ]);
    const parent = { account: ACCOUNT, stackId };
    expect(await labels({ parent, limit: 2 })).toEqual(["module.web", "aws_sqs_queue.q000"]);
    expect(await labels({ parent, limit: 2, offset: 4 })).toEqual(["aws_sqs_queue.q003", "aws_sqs_queue.q004"]);
    expect(await labels({ parent, status: "drift" })).toEqual(["module.web"]);
    expect(await labels({ parent, q: "Q002" })).toEqual(["aws_sqs_queue.q002"]);
    expect((await use.tree(SYSTEM, { q: "q00" })).items).toMatchObject([{ counts: { drift: 0, "in-sync": 5 } }]);
    expect((await use.tree(SYSTEM, { parent: { ...parent, module: "module.web" } })).items).toMatchObject([
      { label: "aws_instance.this", fields: ["ami"] },
    ]);

    await scanFinding(stackId, many(1));
    expect((await use.tree(SYSTEM, { scanId })).items).toMatchObject([{ counts: { drift: 1 } }]);
    expect((await use.resource(SYSTEM, { stackId, scanId, key: inModule.address! })).inspection.files).toEqual([
      { file: "main.tf", firstLine: 1, text: SOURCE },
    ]);
  });

  test("a search that matches very many stacks says that it shows only some", async () => {
    for (let index = 0; index < 45; index++)
      await scanFinding(await addStack(`s${index}`), [inSync(`aws_vpc.v${index}`)]);
    expect(await use.tree(SYSTEM, { q: "aws_vpc" })).toMatchObject({
      partial: expect.stringContaining("20 of the 45"),
      items: [{ counts: { "in-sync": 20 } }],
    });
    expect(await use.tree(SYSTEM, { q: "vpc.v44" })).toMatchObject({
      partial: undefined,
      items: [{ counts: { "in-sync": 1 } }],
    });
    expect((await use.tree(SYSTEM, { q: "v44.vpc" })).items).toEqual([]);
    expect((await use.tree(SYSTEM, { q: "aws_vpc", parent: { account: ACCOUNT } })).total).toBe(45);
  });

  test("a failed scan keeps earlier results, and nothing in it counts as in sync", async () => {
    const [stackId, other] = [await addStack("app"), await addStack("other")];
    const good = await scanFinding(stackId, [drifted("aws_instance.web", "ami"), ...many(2)]);
    await scanFinding(other, many(1));
    await scanFailing(stackId);

    expect(await use.stack(SYSTEM, { id: stackId })).toMatchObject({
      health: "failed",
      lastError: "The state is truncated.",
      reportScanId: good,
      counts: { drift: 1, unchecked: 2, "in-sync": 0 },
    });
    expect(await labels({ parent: { account: ACCOUNT, stackId }, status: "in-sync" })).toEqual([]);
    expect(await labels({ parent: { account: ACCOUNT }, status: "missing" })).toEqual(["app"]);
    expect(await use.overview(SYSTEM, {})).toMatchObject({
      open: 1,
      stacks: { failed: 1, total: 2 },
      coverage: { checked: 1, total: 4 },
    });
  });

  test("a cancelled scan stores nothing, and a bug shows only a reference", async () => {
    const stack = await addStack("app");
    const cancelled = await scanWith(stack, async ({ scan }) => {
      await use.cancelScan(SYSTEM, { id: scan.id });
      return { report: reportOf(many(1)), evidence: { files: {}, diffs: [] } };
    });
    expect(await use.scan(SYSTEM, { id: cancelled })).toMatchObject({ status: "cancelled", summary: null });
    expect(await db().resourceVersion.count()).toBe(0);

    const crash = () => Promise.reject(new TypeError("hunter2"));
    const broken = await scanWith(stack, crash);
    await scanWith(stack, crash);
    await scanWith(stack, crash);
    expect(await use.scan(SYSTEM, { id: broken })).toMatchObject({
      status: "failed",
      error: expect.stringMatching(/^Something went wrong on the server\. Its log has the details under \w+\.$/),
    });
  });

  test("asking twice queues one scan", async () => {
    const stackId = await addStack("app");
    const scans = await Promise.all([1, 2, 3].map(() => use.queueScan(SYSTEM, { stackId })));
    expect(new Set(scans.map(({ id }) => id)).size).toBe(1);
  });

  test("a role that covers over a thousand stacks sees them all, and those left waiting as overdue", async () => {
    const ids = Array.from({ length: 1100 }, (_, index) => `s${index}`);
    await db().stack.createMany({
      data: ids.map((id) => ({ id, name: id, subject: id, labels: "env=dev", settings: {} })),
    });
    const queuedAt = new Date(Date.now() - 86_400_000);
    await db().scan.createMany({ data: ids.map((stackId) => ({ stackId, number: 1, trigger: "schedule", queuedAt })) });
    const viewer = await addUser([{ role: "viewer", accounts: [], labels: ["env=dev"] }]);
    expect((await use.overview(viewer, {})).stacks).toMatchObject({ total: 1100, overdue: 1100 });
  });

  test("pruning keeps the latest report, findings, audit entries and shares", async () => {
    const stack = await addStack("app");
    const old = await scanFinding(stack, [drifted("aws_instance.web", "ami"), ...many(2)]);
    const { url } = await use.createShare(SYSTEM, { subject: { kind: "scan", id: old }, expiresInDays: 365 });
    const latest = await scanFinding(stack, many(2));
    await scanFailing(stack);
    await use.saveRetention(SYSTEM, { days: 7 });

    await pruneHistory(new Date(Date.now() + 6 * 86_400_000));
    expect(await db().scan.count()).toBe(3);
    await pruneHistory(new Date(Date.now() + 8 * 86_400_000));
    expect((await use.scans(SYSTEM, {})).items).toMatchObject([{ id: latest }]);
    expect((await use.scanReport(SYSTEM, { id: latest })).resources).toEqual(many(2));
    expect(await db().resourceVersion.count()).toBe(2);
    const [finding] = (await use.findings(SYSTEM, { state: "resolved" })).items;
    expect((await use.finding(SYSTEM, { id: finding!.id })).inspection).toMatchObject({
      files: [],
      resource: { status: "drift" },
    });
    expect((await use.auditLog(SYSTEM, {})).total).toBe(2);
    expect(await openShare(url.split("/").at(-1)!, undefined, { count: false })).toMatchObject({
      digest: { stacks: [{ files: [{ firstLine: 18 }] }] },
    });
  });
});
