import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { type Actor, everywhere, SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import * as channels from "../../../lib/server/notifications/send";
import { writeSetting } from "../../../lib/server/settings/store";
import { startMoto } from "../../support";
import { addUser, onSqlite, work } from "../server/installation";
import { own, SHARED, sharedEstate } from "./shared-estate";

const FREEZE = "surgery: { freeze: [{ cron: '0 * * * *', hours: 2 }] }";

let moto;
beforeAll(async () => void (moto = await startMoto()));
afterAll(() => moto?.stop());

onSqlite("approval", () => {
  let repository, ids, setDays, operator: Actor, approver: Actor;
  beforeEach(async () => {
    ({ repository, ids, setDays } = await sharedEstate(moto));
    [operator, approver] = [await addUser("operator", "Requester"), await addUser("approver", "Approver")];
  });

  const approverOf = (env: string) => addUser([{ role: "approver", accounts: [], labels: [`env=${env}`] }]);
  const read = ({ id }, as = SYSTEM) => use.surgery(as, { id });
  const findingAt = (address: string) => db().finding.findFirstOrThrow({ where: { address, stackId: ids.staging } });
  const story = async (address: string) => use.findingRepairs(operator, await findingAt(address));
  const stages = async (address: string) => (await story(address)).map(({ stage }) => stage);
  const activity = async (address: string) =>
    (await use.finding(operator, await findingAt(address))).events.filter(({ kind }) => kind.startsWith("surgery-"));
  async function draft(kind, addresses: string[], by = operator) {
    const findingIds = await Promise.all(addresses.map(async (address) => (await findingAt(address)).id));
    const [{ id }] = (await use.planRepairs(by, { kind, findingIds })).items;
    await work("surgery-plan");
    const { hash, status, message } = await read({ id });
    expect(status, message).toBe("draft");
    return { id, hash };
  }
  async function request(kind, address: string, by = operator) {
    const plan = await draft(kind, [address], by);
    await use.requestSurgery(by, { ...plan, allowShared: true });
    return plan;
  }
  async function run(plan) {
    await use.approveSurgery(approver, plan);
    await work("surgery");
    return read(plan);
  }
  async function look({ id }, as = approver) {
    await db().surgery.update({ where: { id }, data: { reviewedAt: new Date(0) } });
    await use.seeSurgeries(as, { ids: [id] });
    await work("surgery-review");
    return read({ id }, as);
  }
  async function scan() {
    await use.queueScan(SYSTEM, { stackId: ids.staging });
    await work("scan", "surgery-review");
  }

  test("each stack that an edit reaches applies its own approvers, policy, scope and channels", async () => {
    const [staging, production] = [await approverOf("staging"), await approverOf("production")];
    for (const name of ["staging", "production"]) {
      const channel = { type: "webhook", url: moto.url, events: ["approval", "setback"] } as const;
      await use.saveChannel(SYSTEM, { ...channel, name, labels: [`env=${name}`] });
    }
    const plan = await draft("accept", [SHARED], staging);
    await expect(read(plan, production)).rejects.toThrow("does not exist");
    await use.requestSurgery(staging, { ...plan, allowShared: true });
    await use.approveSurgery(staging, plan);
    await work("surgery");
    expect(await read(plan, staging)).toMatchObject({
      status: "requested",
      plan: { shared: [] },
      unseenStacks: { count: 1, lacking: true },
      cannotApprove: expect.stringContaining("Another approver is needed"),
    });
    const inbox = async (who) => (await use.surgeries(who, { view: "inbox" })).total;
    expect([await inbox(staging), await inbox(production)]).toEqual([0, 1]);
    expect((await read(plan, production)).plan.shared).toEqual([
      { stack: "production", address: SHARED, fields: ["retention_in_days"] },
    ]);

    // Nor does a wider role let the requester approve for a protected stack.
    await db().user.update({ where: { id: staging.id }, data: { grants: everywhere("approver") } });
    await use.approveSurgery({ ...staging, grants: everywhere("approver") }, plan);
    expect((await read(plan)).status).toBe("requested");

    const protect = (policy: string) => use.updateStack(SYSTEM, { id: ids.production, settings: { policy } });
    await protect("surgery: { protected: [module.logs] }");
    expect((await read(plan, production)).verdict.blockers).toEqual([
      expect.stringMatching(/^production: .* is protected/),
    ]);
    await use.approveSurgery(production, plan);
    await work("surgery");
    expect(await read(plan, staging)).toMatchObject({
      status: "blocked",
      verdict: { blockers: ["The policy of another stack that the edit reaches does not allow it."] },
    });
    expect(await repository.git("branch", "--list", "suture/*")).toBe("");

    for (const [who, name, other] of [
      [staging, "staging", "production"],
      [production, "production", "staging"],
    ] as const) {
      const notices = await db().delivery.findMany({ where: { channel: { name } }, select: { notice: true } });
      expect(notices).toContainEqual({ notice: expect.objectContaining({ event: "approval" }) });
      const open = await use.surgeries(who, { view: "open" });
      expect(open.total).toBe(1);
      const seen = [notices, open, await read(plan, who), await use.surgeryPatch(who, plan)];
      expect(JSON.stringify([seen, who === staging && (await activity(SHARED))])).not.toContain(other);
    }

    await protect("");
    await repository.commit("Freeze production", { "production/.suture.yml": FREEZE });
    expect((await look(plan)).verdict.blockers).toEqual([expect.stringContaining("by production/.suture.yml")]);
    await repository.commit("Lift the freeze", { "production/.suture.yml": "" });
    await use.retrySurgery(staging, plan);
    await work("surgery");
    expect(await read(plan)).toMatchObject({ status: "succeeded" });
  });

  test("of a revert and an accept of one field, only one is approved, until its branch is deleted", async () => {
    const [accept, revert] = [await request("accept", own("a")), await request("revert", own("a"))];
    const both = await Promise.allSettled([accept, revert].map((plan) => use.approveSurgery(approver, plan)));
    expect(both.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    for (const plan of [accept, revert]) await use.withdrawSurgery(operator, plan);

    const waiting = await request("revert", own("a"));
    const { branch } = await run(await request("accept", own("a")));
    await expect(use.approveSurgery(approver, waiting)).rejects.toThrow("waits for a merge");
    await repository.git("branch", "-D", branch);
    await scan();
    expect((await activity(own("a"))).at(-1)).toMatchObject({ kind: "surgery-branch-deleted", text: branch });
    const late = await request("accept", own("a"));
    expect((await run(waiting)).status).toBe("succeeded");
    await expect(use.approveSurgery(approver, late)).rejects.toThrow("has been reverted since");
    await use.withdrawSurgery(operator, late);

    expect(await stages(own("a"))).toEqual(["awaiting-scan"]);
    await scan();
    expect(await stages(own("a"))).toEqual(["done"]);
    const undo = await use.planUndo(operator, waiting);
    await work("surgery-plan");
    const plan = { id: undo.id, hash: (await read(undo)).hash };
    await use.requestSurgery(operator, plan);
    await run(plan);
    await scan();
    expect([await stages(own("a")), (await activity(own("a"))).at(-1).kind]).toEqual([["undone"], "surgery-undone"]);
  });

  test("an approval counts only while its giver has the role, and no further than the token that gave it", async () => {
    const plan = await request("accept", SHARED);
    const admin = await addUser("admin");
    const { grants } = await approverOf("staging");
    const token = await db().apiToken.create({
      data: { name: "ci", tokenHash: "hash", grants, createdById: admin.id, createdBy: admin.name },
    });
    await use.approveSurgery({ ...admin, kind: "token", id: token.id, grants }, plan);
    const lacking = async () => (await read(plan)).stacks.map((stack) => stack.lacking);
    expect(await lacking()).toEqual([0, 1]);
    await db().apiToken.deleteMany();
    expect(await lacking()).toEqual([1, 1]);

    for (const lose of [
      (id) => db().user.delete({ where: { id } }),
      (id) => db().user.update({ where: { id }, data: { grants: everywhere("operator") } }),
    ]) {
      const leaver = await addUser("approver");
      expect((await use.approveSurgery(leaver, plan)).status).toBe("approved");
      await lose(leaver.id);
      await work("surgery");
      const { status, approvals } = await read(plan);
      expect([status, approvals.some(({ counts }) => counts)]).toEqual(["requested", false]);
    }

    // As the first release stored an approval: without the roles that it was given with.
    const given = { surgeryId: plan.id, hash: plan.hash, personId: approver.id, name: approver.name };
    await db().surgeryApproval.create({ data: given });
    await db().surgery.update({ where: { id: plan.id }, data: { status: "approved" } });
    await work("surgery");
    expect((await read(plan)).status).toBe("succeeded");
  });

  test("the verdict is that of the moment, and a blocked surgery stays open until it is called off", async () => {
    const [first, second] = [await request("revert", own("a")), await request("revert", own("b"))];
    await use.saveSurgerySettings(SYSTEM, { policy: FREEZE });
    const frozen = await draft("revert", [own("c")]);
    for (const plan of [first, second])
      expect(await run(plan)).toMatchObject({
        status: "blocked",
        verdict: { blockers: [expect.stringContaining("frozen until")] },
      });
    expect([(await use.surgeries(operator, { view: "open" })).total, await stages(own("a"))]).toEqual([2, ["blocked"]]);
    await expect(use.requestSurgery(operator, frozen)).rejects.toThrow("frozen");

    await use.saveSurgerySettings(SYSTEM, {});
    expect(await read(frozen, operator)).toMatchObject({ verdict: { blockers: [] }, can: { request: true } });
    expect((await use.withdrawSurgery(operator, first)).status).toBe("withdrawn");
    expect((await use.rejectSurgery(approver, { ...second, reason: "Thirty days is right" })).status).toBe("rejected");
    await expect(use.retrySurgery(operator, second)).rejects.toThrow("rejected");
    expect((await use.surgeries(operator, { view: "open" })).total).toBe(0);
    expect(await story(own("b"))).toMatchObject([{ stage: "rejected", message: "Approver: Thirty days is right" }]);
    expect((await activity(own("b"))).at(-1)).toMatchObject({ kind: "surgery-rejected", text: "Thirty days is right" });

    const mail = vi.spyOn(channels, "sendMail").mockResolvedValue();
    onTestFinished(() => mail.mockRestore());
    await writeSetting(db(), "smtp", { host: "127.0.0.1", port: 1, security: "none", from: "suture@example.com" });
    await work("surgery-news", "surgery-news");
    const { email } = await db().user.findUniqueOrThrow({ where: { id: operator.id } });
    expect(mail.mock.calls).toMatchObject([
      [[email], { title: "Requester’s surgery in staging was rejected" }, expect.any(String)],
    ]);
    const news = async () => (await use.surgeries(operator, { view: "news" })).items.map(({ id }) => id);
    await use.seeSurgeries(approver, { ids: [second.id] });
    expect(await news()).toEqual([second.id]);
    await use.seeSurgeries(operator, { ids: [second.id] });
    expect(await news()).toEqual([]);
  });

  test("an accept outlives other commits, goes stale beforehand with its file or value, and is followed to its end", async () => {
    const [kept, edited, moved] = [
      await request("accept", own("a")),
      await request("accept", own("b")),
      await request("accept", own("c")),
    ];
    // As the first release stored it.
    await db().surgery.update({
      where: { id: kept.id },
      data: { verdict: { blockers: [], warnings: [] }, reviewedAt: null },
    });
    const text = await repository.git("show", "HEAD:staging/b.tf");
    await repository.commit("Add notes", { "NOTES.md": "", "staging/b.tf": `# Notes\n${text}\n` });
    const head = await repository.git("rev-parse", "HEAD");
    await setDays("c", 60);
    expect(await look(edited)).toMatchObject({ status: "stale", message: expect.stringContaining("staging/b.tf") });
    await scan();
    expect(await read(moved)).toMatchObject({ status: "stale", message: expect.stringContaining("live or declared") });

    await use.updateStack(SYSTEM, { id: ids.staging, settings: { ref: head.trim() } });
    const { status, branch } = await run(kept);
    expect([status, await repository.git("rev-parse", `${branch}^`)]).toEqual(["succeeded", head]);
    await scan();
    expect(await story(own("a"))).toMatchObject([{ stage: "awaiting-merge", branch }]);
    await repository.git("merge", "--squash", branch);
    await repository.commit("Keep logs longer", {});
    await repository.git("branch", "-D", branch);
    await scan();
    expect(await stages(own("a"))).toEqual(["awaiting-apply"]);
    await use.updateStack(SYSTEM, { id: ids.staging, settings: { ref: "main" } });
    await scan();
    expect(await stages(own("a"))).toEqual(["done"]);
    expect((await activity(own("a"))).map(({ kind }) => kind.slice("surgery-".length))).toEqual([
      "requested",
      "approved",
      "pushed",
      "branch-merged",
    ]);
  });

  test("a bulk repair plans what it can, and its drafts are requested, approved and discarded together", async () => {
    await setDays("b", 7);
    const bulk = await draft("revert", [own("a"), own("b"), own("c")]);
    const { plan, findingIds } = await read(bulk);
    expect(plan.subjects.map(({ address }) => address).sort()).toEqual([own("a"), own("c")]);
    expect(plan.leftOut).toEqual([
      { target: own("b"), field: "retention_in_days", why: expect.stringContaining("not drifted") },
    ]);
    expect(findingIds).not.toContain((await findingAt(own("b"))).id);

    const [shared, excision] = [await draft("accept", [SHARED]), await draft("excise", [own("b")])];
    await expect(draft("revert", [own("b")])).rejects.toThrow("Nothing to do");
    const drafts = async () => (await use.surgeriesToDecide(operator, { view: "drafts" })).items;
    const failed = (await drafts()).filter(({ status }) => status === "refused");
    expect(await use.requestSurgeries(operator, { plans: [bulk, shared, excision] })).toMatchObject({
      done: 2,
      refused: [{ id: shared.id, why: expect.stringContaining("other instances") }],
    });
    expect(await use.discardDrafts(operator, { drafts: [...failed, bulk] })).toMatchObject({
      done: 1,
      refused: [{ id: bulk.id }],
    });
    expect((await drafts()).map(({ id }) => id)).toEqual([shared.id]);

    const { items } = await use.surgeriesToDecide(approver, { view: "inbox" });
    expect(await use.approveSurgeries(approver, { plans: items })).toEqual({ done: 2, refused: [] });
    await work("surgery", "surgery");
    expect([(await read(bulk)).status, (await read(excision)).status]).toEqual(["succeeded", "succeeded"]);
  });
});
