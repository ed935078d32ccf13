import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { type Actor, SYSTEM } from "../../../lib/server/access/roles";
import { handleRest } from "../../../lib/server/http/rest";
import * as use from "../../../lib/server/registry";
import { db, transaction } from "../../../lib/server/runtime";
import { recordEvent } from "../../../lib/server/surgeries/events";
import { addUser, onEachDatabase } from "./installation";
import { ACCOUNT, addStack, change, drifted, inSync, scanFinding, strayRules } from "./reports";

const WEB = "aws_instance.web";
const QUARTER = { from: "2026-07-01", to: "2026-09-30" };
const on = (day: string) => vi.setSystemTime(new Date(`2026-${day}T12:00:00Z`));
const by = (name: string) => ({ name, event: "ModifyInstanceAttribute", eventId: "1", time: new Date().toISOString() });
const findingLike = async (q: string) => (await use.findings(SYSTEM, { q })).items[0]!;

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());

/** The rows that a surgery leaves once it has run. Real ones are in the surgery tests. */
async function addSurgery(stackId: string, kind: string, findingIds = "") {
  const now = new Date();
  return db().surgery.create({
    data: {
      ...{ id: `${kind}-${now.getTime()}`, stackId, kind, findingIds, title: `A ${kind}`, status: "succeeded" },
      ...{ requesterId: "1", requestedBy: "Requester", createdAt: now, expiresAt: now, finishedAt: now },
      plan: JSON.stringify({ subjects: [{ address: WEB }] }),
      approvals: { create: { personId: "2", name: "Approver", hash: "", at: now } },
    },
  });
}

onEachDatabase("an auditor", () => {
  test("learns what changed in production last quarter and who approved it, even once the stack is gone", async () => {
    const [prod, dev] = [await addStack("prod", "env=prod"), await addStack("dev", "env=dev")];
    on("05-01");
    await scanFinding(prod, [drifted(WEB, "user_data")]);
    on("05-02");
    await scanFinding(prod, [inSync(WEB)]);
    on("08-01");
    await scanFinding(prod, [drifted(WEB, change("ami", { actor: by("=deployer") }))]);
    await scanFinding(dev, [drifted(WEB, "tags.Team")]);
    on("08-02");
    await addSurgery(prod, "revert", (await findingLike("ami")).id);
    on("08-03");
    await scanFinding(prod, [inSync(WEB)]);
    on("09-01");
    await addSurgery(prod, "excise");
    on("10-05");
    await scanFinding(prod, [drifted(WEB, change("ami", { live: "newer", actor: by("console") }))]);

    const production = { ...QUARTER, label: "env=prod" };
    const answer = [
      {
        stackName: "prod",
        finding: {
          ...{ address: WEB, field: "ami", summary: "old → new", lineAuthor: "Platform team" },
          changedBy: { name: "=deployer" },
          firstSeenAt: new Date("2026-08-01T12:00:00Z"),
          outcome: "resolved",
          endedAt: new Date("2026-08-03T12:00:00Z"),
        },
        repairs: [{ kind: "revert", requestedBy: "Requester", approvals: [{ name: "Approver" }] }],
      },
      { finding: null, repairs: [{ kind: "excise", approvals: [{ name: "Approver" }] }] },
    ];
    expect(await use.changes(SYSTEM, production)).toMatchObject({ total: 2, items: answer });
    expect(await use.changes(SYSTEM, { ...production, offset: 1 })).toMatchObject({ total: 2, items: [answer[1]] });
    expect((await use.changes(SYSTEM, { from: "2026-10-01", label: "env=prod" })).items).toMatchObject([
      { finding: { changedBy: { name: "console" }, outcome: "open" }, repairs: [] },
    ]);
    const [, row] = (await use.exportChanges(SYSTEM, production)).body.split("\r\n");
    expect(row).toMatch(/^"prod","env=prod".*"'=deployer".*"resolved".*"A revert","succeeded","Requester","Approver"/);

    await db().stack.update({ where: { id: prod }, data: { labels: "env=old" } });
    await use.removeStack(SYSTEM, { id: prod });
    expect((await use.changes(SYSTEM, production)).items).toMatchObject([{ ...answer[0], stackRemoved: true }]);
    expect((await use.changes(SYSTEM, { from: "2026-10-01", label: "env=old" })).items).toMatchObject([
      { finding: { outcome: "stack-removed" } },
    ]);
    expect((await use.changes(SYSTEM, { from: "2026-10-06" })).items).toMatchObject([{ stackName: "dev" }]);

    const viewerOf = (labels: string[], accounts: string[] = []) => addUser([{ role: "viewer", labels, accounts }]);
    const stacksOf = async (actor: Actor) => new Set((await use.changes(actor, {})).items.map((it) => it.stackName));
    const developer = await viewerOf(["env=dev"]);
    expect(await stacksOf(developer)).toEqual(new Set(["dev"]));
    expect(await use.changeLabels(developer, {})).toEqual(["env=dev"]);
    expect(await stacksOf(await viewerOf([], [ACCOUNT]))).toEqual(new Set(["dev", "prod"]));
    expect(await stacksOf(await viewerOf([], ["222222222222"]))).toEqual(new Set());
  });

  test("sees a change that a later one replaced, and who ignored what is left", async () => {
    const stack = await addStack("app");
    on("08-01");
    await scanFinding(stack, [strayRules([22], { actor: by("console") })]);
    on("08-02");
    await scanFinding(stack, [strayRules([8080])]);
    await use.ignoreFindings(await addUser("operator", "On call"), {
      ids: [(await findingLike("ingress")).id],
      reason: "Planned",
    });
    on("08-03");
    await scanFinding(stack, [strayRules([8080])]);
    expect((await use.changes(SYSTEM, QUARTER)).items.map(({ finding }) => finding)).toMatchObject([
      {
        ...{ severity: "medium", changedBy: null, outcome: "ignored", outcomeDetail: "By On call: Planned" },
        lastSeenAt: new Date("2026-08-03T12:00:00Z"),
      },
      { severity: "critical", changedBy: { name: "console" }, outcome: "replaced" },
    ]);
    await expect(use.changes(SYSTEM, { from: "2026-09-01", to: "2026-08-01" })).rejects.toThrow("ends before");
    await expect(use.changes(SYSTEM, { from: "last quarter" })).rejects.toThrow("Give a day such as");
  });

  test("filters, searches and exports the audit log, whose rows name the stack and addresses", async () => {
    const [app, data] = [await addStack("app"), await addStack("data")];
    const operator = await addUser("operator", "Équipe réseau");
    await scanFinding(app, [drifted(WEB, "ami"), drifted("aws_vpc.main", "cidr_block")]);
    const { items } = await use.findings(SYSTEM, {});
    await use.ignoreFindings(operator, { ids: items.map(({ id }) => id), reason: "Known" });
    const surgery = await addSurgery(data, "revert");
    await transaction((tx) => recordEvent(tx, { id: "2", name: "Approver" }, surgery, "approved"));
    await use.removeStack(SYSTEM, { id: data });
    const actions = async (filter: object) => (await use.auditLog(SYSTEM, filter)).items.map((it) => it.action).sort();

    for (const filter of [{ q: "ÉQUIPE aws_vpc" }, { actor: operator.name }, { stack: app }, { q: "known" }])
      expect(await actions(filter)).toEqual(["findings.ignored"]);
    expect(await actions({ stack: data })).toEqual(["stack.removed", "surgery.approved"]);
    expect(await actions({ q: "%" })).toEqual([]);
    expect(await actions({ to: "2020-01-01" })).toEqual([]);
    expect((await use.auditLog(SYSTEM, { stack: app })).items[0]!.subjects).toEqual(
      expect.arrayContaining(
        items.map(({ id, address }) => ({
          stackId: app,
          stackName: "app",
          stackKind: "terraform",
          stackRemoved: false,
          address,
          findingId: id,
        })),
      ),
    );

    const { token } = await use.createApiToken(SYSTEM, { name: "Auditor", grants: [{ role: "admin" }] });
    const get = (path: string) =>
      handleRest(new Request(`http://localhost/api/v1${path}`, { headers: { authorization: `Bearer ${token}` } }));
    expect(await (await get("/audit?action=surgery.approved&from=2020-01-01")).json()).toMatchObject({
      total: 1,
      items: [{ actorName: "Approver", subjects: [{ stackName: "data", stackRemoved: true, address: WEB }] }],
    });
    expect(await (await get("/audit/export?actor=Approver")).text()).toContain(
      `"Approver","surgery.approved","A revert","data","${WEB}"`,
    );
  });
});
