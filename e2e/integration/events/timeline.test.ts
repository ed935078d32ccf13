import { expect, onTestFinished, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { recordEvents } from "../../../lib/server/events/record";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { stateWrite } from "../server/cloud-events";
import { onEachDatabase, onSqlite } from "../server/installation";
import { addStack, change, drifted, scanReporting, stateAt } from "../server/reports";

const day = (number: number) => new Date(Date.UTC(2026, 0, number));

onEachDatabase("a stack's timeline", () => {
  test("merges its kinds newest first, in pages, with each apply once", async () => {
    const [stackId, otherId] = [await addStack("app"), await addStack("other")];
    const addresses = ["a.a", "a.b", "a.c", "a.d"];
    const call = { kind: "change", action: "CreateTags", actor: { person: "on-call", via: "cli" }, addresses };
    await db().stackEvent.createMany({
      data: [
        ...[1, 4].map((at) => ({ ...call, stackId, eventId: `call-${at}`, at: day(at) })),
        { ...call, stackId: otherId, eventId: "elsewhere", at: day(9) },
      ],
    });
    await db().milestone.create({
      data: { stackId, kind: "commit", key: "abc", at: day(2), text: "Grow", author: "Team" },
    });
    const surgery = {
      stackId,
      kind: "revert",
      title: "Revert",
      requesterId: "1",
      requestedBy: "On call",
      createdAt: day(3),
      expiresAt: day(4),
    };
    await db().surgery.createMany({
      data: ["succeeded", "draft"].map((status) => ({ ...surgery, id: status, status })),
    });
    for (const serial of [1, 1, 2])
      await scanReporting(stackId, [], { ...stateAt(serial), startedAt: day(5).toISOString() });
    await db().stackEvent.create({ data: { stackId, eventId: "write", kind: "state", at: new Date(), addresses: [] } });
    await scanReporting(stackId, [], stateAt(3));

    const pages = await Promise.all([0, 4].map((offset) => use.timeline(SYSTEM, { stackId, offset, limit: 4 })));
    expect(pages.map(({ total }) => total)).toEqual([6, 6]);
    expect(pages.flatMap(({ items }) => items)).toMatchObject([
      { kind: "apply", id: "write" },
      { kind: "apply", serial: "2" },
      { kind: "change", id: "call-4", actor: { person: "on-call" }, addresses: ["a.a", "a.b", "a.c"], others: 1 },
      { kind: "surgery", status: "succeeded", requestedBy: "On call" },
      { kind: "commit", subject: "Grow" },
      { kind: "change", id: "call-1" },
    ]);
    expect((await use.timeline(SYSTEM, { stackId, kind: "commit" })).total).toBe(1);
  });
});

onSqlite("an apply that both a scan and an event tell of", () => {
  test("is listed once, whichever comes first, although events give whole seconds", async () => {
    const stackId = await addStack("app");
    const backend = { create: { name: "states", type: "s3", config: {} } };
    const location = { type: "s3", workspace: "default", bucket: "states", key: "app.tfstate" };
    await db().stack.update({ where: { id: stackId }, data: { backend, location } });
    onTestFinished(() => void vi.useRealTimers());
    const at = (second: string) => vi.setSystemTime(`2026-01-05T10:00:${second}Z`);
    const announce = (second: string) =>
      recordEvents([{ ...stateWrite("states", "app.tfstate"), time: `2026-01-05T10:00:${second}Z` }]);
    const scan = (serial: number) => scanReporting(stackId, [], { ...stateAt(serial), startedAt: new Date().toJSON() });
    const applies = async () => (await use.timeline(SYSTEM, { stackId, kind: "apply" })).total;

    at("10.300");
    await scan(1);
    at("12.000");
    await announce("10");
    await db().reread.deleteMany();
    await scan(2);
    expect(await applies()).toBe(1);

    at("30.000");
    await scan(3);
    expect(await applies()).toBe(2);
    await announce("29");
    expect(await applies()).toBe(2);
  });
});

onSqlite("who made a change", () => {
  test("a finding's exports say who, when and with what", async () => {
    const time = "2026-01-05T10:00:00.000Z";
    const actor = { name: "on-call", event: "CreateTags", eventId: "1", time, via: "tool" as const, tool: "Boto3" };
    const id = await scanReporting(await addStack("app"), [drifted("aws_vpc.main", change("tags", { actor }))], {});
    const exported = async (format: "csv" | "md" | "sarif") => (await use.exportScan(SYSTEM, { id, format })).body;
    expect(await exported("csv")).toMatch(/"on-call","2026-01-05T10:00:00.000Z",.*"Boto3"/);
    expect(await exported("sarif")).toContain(`by on-call with Boto3: CreateTags at ${time}`);
    expect(await exported("md")).toContain("by on-call with Boto3");
    expect((await use.exportChanges(SYSTEM, {})).body).toMatch(/"cloud_changed_with"\r?\n.*,"Boto3"/);
  });
});
