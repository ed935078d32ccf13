import { expect, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { keepHouse } from "../../../lib/server/schedule/housekeeping";
import { all, states } from "./finding-queries";
import { addUser, onEachDatabase } from "./installation";
import {
  ACCOUNT,
  addStack,
  change,
  drifted,
  inSync,
  reportOf,
  scanFailing,
  scanFinding,
  scanWith,
  unchecked,
} from "./reports";

const WEB = "aws_instance.web";

onEachDatabase("findings", () => {
  test("one is followed from its last clean scan through resolving to regressing", async () => {
    const stack = await addStack("app");
    await scanFinding(stack, [inSync(WEB)]);
    const clean = await scanFinding(stack, [inSync(WEB)]);
    await scanFinding(stack, [unchecked(WEB)]);
    await scanFinding(stack, [drifted(WEB, "instance_type")]);
    const [first] = await all();
    expect(first).toMatchObject({
      state: "open",
      regressed: false,
      lastCleanScanId: clean,
      summary: "old → new",
      author: "Platform team",
    });

    const again = await scanFinding(stack, [drifted(WEB, "instance_type")]);
    expect(await all()).toMatchObject([{ id: first!.id, firstSeenAt: first!.firstSeenAt, scanId: again }]);

    const fixed = await scanFinding(stack, [inSync(WEB)]);
    expect(await all()).toMatchObject([{ state: "resolved", resolvedAt: expect.any(Date) }]);
    expect((await use.overview(SYSTEM, {})).timeToResolve).toMatchObject({
      resolved: 1,
      medianSeconds: expect.any(Number),
    });

    await scanFinding(stack, [drifted(WEB, "instance_type")]);
    const detail = await use.finding(SYSTEM, { id: first!.id });
    expect(detail).toMatchObject({ state: "open", regressed: true, resolvedAt: null, lastCleanScanId: fixed });
    expect(detail.events.map(({ kind }) => kind)).toEqual(["opened", "resolved", "regressed"]);
  });

  test("only a successful read resolves one", async () => {
    const stack = await addStack("app");
    await scanFinding(stack, [drifted(WEB, "tags.Team", "ami")]);
    await scanFailing(stack);
    await scanFinding(stack, [unchecked(WEB)]);
    expect(await states()).toEqual({ [`${WEB} tags.Team`]: "open", [`${WEB} ami`]: "open" });
    await scanFinding(stack, [inSync(WEB, { unread: { tags: "Denied." } })]);
    expect(await states()).toEqual({ [`${WEB} tags.Team`]: "open", [`${WEB} ami`]: "resolved" });
  });

  test("a scan that did not compare the field, or could not read the code, resolves nothing", async () => {
    const stack = await addStack("app");
    const neverApplied = inSync("aws_vpc.new", { status: "missing" });
    await scanFinding(stack, [
      drifted(WEB, change("ami", { cause: "masked" }), "user_data"),
      drifted("aws_instance.old", "ami"),
      neverApplied,
    ]);
    const report = reportOf([
      inSync(WEB, { compared: ["ami"], assumed: ["*"] }),
      inSync("aws_instance.old", { status: "orphaned" }),
    ]);
    report.diagnostics.push({ severity: "warning", message: "module.web could not be loaded.", incomplete: true });
    await scanWith(stack, async () => ({ report, evidence: { files: {}, diffs: [] } }));
    expect(Object.values(await states())).toEqual(Array(5).fill("open"));
    expect(await use.stack(SYSTEM, { id: stack })).toMatchObject({ health: "partial" });

    await scanFinding(stack, [inSync(WEB, { compared: ["ami"] })]);
    expect(await all({ state: "open" })).toMatchObject([{ field: "user_data" }]);
  });

  test("a failed read does not move a stack out of its account", async () => {
    const stack = await addStack("app");
    await scanFinding(stack, [inSync(WEB)]);
    await scanFinding(stack, [{ ...unchecked(WEB), account: undefined }]);
    expect((await use.stack(SYSTEM, { id: stack })).accounts).toEqual([ACCOUNT]);
  });

  test("filters combine, and search treats wildcards as text", async () => {
    const [app, data] = [await addStack("app"), await addStack("data")];
    const open = change("ingress", { added: [{ cidr_blocks: ["0.0.0.0/0"] }], cause: "masked" });
    await scanFinding(app, [
      drifted("aws_security_group.web", open),
      drifted(WEB, change("tags.Cost", { live: "100%" })),
    ]);
    await scanFinding(data, [
      inSync("aws_s3_bucket.Logs", { status: "missing", account: "222222222222", region: "eu-west-1" }),
    ]);
    const types = async (filter: object) => (await all(filter)).map(({ type }) => type);

    expect(await types({})).toEqual(["aws_security_group", "aws_s3_bucket", "aws_instance"]);
    for (const filter of [
      { account: "222222222222" },
      { region: "eu-west-1" },
      { stack: data },
      { status: "missing" },
      { severity: "high" },
      { q: "LOGS bucket" },
    ]) {
      expect(await types(filter)).toEqual(["aws_s3_bucket"]);
    }
    expect(await types({ cause: ["masked"], author: "Platform team" })).toEqual(["aws_security_group"]);
    expect(await types({ q: "%" })).toEqual(["aws_instance"]);
    expect(await types({ q: "' OR 1=1 --" })).toEqual([]);
    expect(await use.findings(SYSTEM, { offset: 2, limit: 1 })).toMatchObject({
      total: 3,
      items: [{ type: "aws_instance" }],
    });
    expect(await use.findingChoices(SYSTEM, { facet: "region", region: "eu-west-1" })).toEqual([
      { value: "us-east-1", count: 2 },
      { value: "eu-west-1", count: 1 },
    ]);
  });

  test("a pattern ignores present and future findings until it expires", async () => {
    const stack = await addStack("app");
    const keyed = 'module.web["eu"].aws_instance.this';
    await scanFinding(stack, [drifted(keyed, "tags.Team", "ami")]);
    const expiresAt = new Date(Date.now() + 3_600_000).toISOString();
    expect(
      await use.addIgnoreRule(SYSTEM, {
        address: 'module.web["eu"].*',
        field: "tags.*",
        reason: "Set by billing",
        expiresAt,
      }),
    ).toMatchObject({ ignored: 1 });
    await scanFinding(stack, [drifted(keyed, "tags.Team", "tags.Cost", "ami")]);
    expect(Object.values(await states()).sort()).toEqual(["ignored", "ignored", "open"]);

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7_200_000 });
    await keepHouse().finally(() => vi.useRealTimers());
    expect(Object.values(await states())).toEqual(["open", "open", "open"]);
  });

  test("many are assigned, commented on and ignored at once", async () => {
    await scanFinding(await addStack("app"), [
      drifted(WEB, "ami", "instance_type"),
      drifted("aws_instance.other", "ami"),
    ]);
    const user = await addUser("operator", "On call");
    const ids = (await all({ q: WEB })).map(({ id }) => id);
    await use.assignFindings(user, { ids, userId: user.id });
    await use.commentOnFindings(user, { ids, text: "Looking" });
    await use.ignoreFindings(user, { ids, reason: "Planned" });
    expect(await all({ assignee: user.id, state: "ignored" })).toHaveLength(2);

    const { events, ignoreRule } = await use.finding(user, { id: ids[0]! });
    expect(events.map(({ text }) => text).slice(1)).toEqual(["On call", "Looking", "Planned"]);
    await use.removeIgnoreRule(user, { id: ignoreRule!.id });
    expect(await all({ state: "open" })).toHaveLength(2);
    await expect(use.ignoreFindings(user, { ids: [ids[0]!, "none"], reason: "x" })).rejects.toThrow("does not exist");
    await expect(use.ignoreFindings(user, { ids, reason: " " })).rejects.toThrow("Say why");
  });

  test("a baseline leaves only later unmanaged resources open", async () => {
    const stack = await addStack("unmanaged");
    const bucket = (name: string) =>
      inSync("aws_s3_bucket.x", { address: undefined, crn: `crn:aws:1::aws_s3_bucket:${name}`, status: "unmanaged" });
    await scanFinding(stack, [bucket("old")]);
    await use.acceptBaseline(SYSTEM, { stackId: stack, reason: "Old" });
    await scanFinding(stack, [bucket("old"), bucket("new")]);
    expect(await states()).toEqual({
      "crn:aws:1::aws_s3_bucket:old": "ignored",
      "crn:aws:1::aws_s3_bucket:new": "open",
    });
  });

  test("a NUL in a tag is stored, and the audit log cannot be altered", async () => {
    await scanFinding(await addStack("app"), [drifted(WEB, change("tags.A\0", { live: "a\0b \\u0000" }))]);
    const [finding] = await all();
    expect(finding).toMatchObject({ field: "tags.A\uFFFD", summary: "old → a\uFFFDb \\u0000" });
    await use.ignoreFindings(SYSTEM, { ids: [finding!.id], reason: "Known" });
    // As SQL, since Prisma words SQLite's refusal as a fault in a foreign key.
    for (const statement of ['DELETE FROM "AuditEntry"', `UPDATE "AuditEntry" SET "action" = 'nothing'`])
      await expect(db().$executeRawUnsafe(statement)).rejects.toThrow("The audit log is append-only");
    expect((await use.auditLog(SYSTEM, {})).items).toMatchObject([{ action: "findings.ignored" }]);
  });
});
