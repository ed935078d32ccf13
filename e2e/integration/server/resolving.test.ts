import { expect, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { exportConfiguration } from "../../../lib/server/configuration/export";
import { importConfiguration } from "../../../lib/server/configuration/import";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { all, listen, only, states } from "./finding-queries";
import { addUser, onEachDatabase } from "./installation";
import { addStack, change, drifted, inSync, scanFinding, scanReporting, stateAt, strayRules } from "./reports";

const [WEB, GROUP] = ["aws_instance.web", "aws_security_group.web"];
const activity = async () => (await only()).events.map(({ kind }) => kind);

onEachDatabase("resolving", () => {
  test("a scan of another depth neither resolves a finding nor doubles it", async () => {
    const stack = await addStack("app");
    await scanFinding(stack, [drifted(WEB, "metadata_options.http_endpoint")]);
    const { id } = await only();
    await scanFinding(stack, [inSync(WEB, { compared: ["metadata_options.http_tokens"] })]);
    await scanFinding(stack, [inSync(WEB, { compared: ["metadata_options"], notCompared: ["metadata_options"] })]);
    await scanReporting(stack, [drifted(WEB, "metadata_options")], { mode: "deep" });
    await scanFinding(stack, [drifted(WEB, "metadata_options.http_endpoint")]);
    expect([await only(), await activity()]).toMatchObject([{ id, state: "open" }, ["opened"]]);
    await scanFinding(stack, [inSync(WEB, { compared: ["metadata_options"] })]);
    expect(await only()).toMatchObject({ id, state: "resolved", resolution: "reverted" });
  });

  test("a finding and its ignore follow a resource that moves", async () => {
    const stack = await addStack("app");
    const at = (address: string) => [{ ...drifted(address, "ami"), crn: "crn:aws:1:us-east-1:aws_instance:i-1" }];
    await scanFinding(stack, at(WEB));
    const { id } = await only();
    await use.ignoreFindings(SYSTEM, { ids: [id], reason: "Known" });
    await scanFinding(stack, at("aws_instance.front"));
    expect(await only()).toMatchObject({ id, address: "aws_instance.front", state: "ignored" });
  });

  test("a scan that did not look for unmanaged resources resolves none", async () => {
    const stack = await addStack("app");
    const bucket = inSync("aws_s3_bucket.x", {
      address: undefined,
      crn: "crn:aws:1::aws_s3_bucket:x",
      status: "unmanaged",
    });
    await scanReporting(stack, [bucket], { ...stateAt(1), listsUnmanaged: true });
    await scanReporting(stack, [], stateAt(1));
    expect(await only()).toMatchObject({ state: "open" });
    await scanReporting(stack, [], { ...stateAt(1), listsUnmanaged: true });
    expect(await only()).toMatchObject({ state: "resolved" });
  });

  test("leaving the state resolves nothing until the resource has left the code too", async () => {
    const stack = await addStack("app");
    await scanFinding(stack, [drifted(WEB, "ami")]);
    for (let again = 0; again < 2; again++) await scanFinding(stack, [inSync(WEB, { status: "missing" })]);
    await scanReporting(stack, [], { diagnostics: [{ severity: "error", message: "No module.", incomplete: true }] });
    expect(await states()).toEqual({ [WEB]: "open", [`${WEB} ami`]: "open" });
    await scanFinding(stack, []);
    expect((await only({ q: "ami" })).events.slice(1)).toMatchObject([
      { kind: "kept" },
      { kind: "resolved", text: "The resource is gone from both the code and the state. Checked at commit aaaaaaa." },
    ]);
  });

  test("where the state stands in for the code, only an unwritten state or a revert proves a fix", async () => {
    const stack = await addStack("app");
    const found = [drifted(WEB, change("ami", { declaredUnknown: "var.ami is not set." }))];
    const quiet = [inSync(WEB, { assumed: ["ami"] })];
    await scanReporting(stack, found, stateAt(1));
    await scanReporting(stack, quiet, stateAt(1));
    expect(await only()).toMatchObject({ state: "resolved", resolution: "reverted" });

    await scanReporting(stack, found, stateAt(1));
    await scanReporting(stack, quiet, stateAt(2));
    const { id, state, events } = await only();
    expect([state, events.at(-1)!.text]).toEqual(["open", expect.stringContaining("may have absorbed it")]);

    const now = new Date();
    const done = { status: "succeeded", findingIds: id, finishedAt: now, expiresAt: now };
    await db().surgery.create({
      data: {
        id: "one",
        stackId: stack,
        kind: "revert",
        title: "Revert web",
        requesterId: "",
        requestedBy: "",
        ...done,
      },
    });
    await scanReporting(stack, quiet, stateAt(2));
    expect((await only()).events.at(-1)).toMatchObject({
      kind: "resolved",
      text: expect.stringContaining("“Revert web”"),
    });
  });

  test("in a stack with no code, a state that was written proves nothing at any depth", async () => {
    const stack = await addStack("app");
    await scanReporting(stack, [drifted(WEB, change("ami", { declaredUnknown: "No repository." }))], stateAt(1));
    for (const mode of ["sweep", "full"] as const) await scanReporting(stack, [inSync(WEB)], { ...stateAt(2), mode });
    expect(await activity()).toEqual(["opened", "kept"]);
  });

  test("ignore_changes ignores a finding for as long as the code has it", async () => {
    const stack = await addStack("app");
    await scanFinding(stack, [drifted(WEB, "ami")]);
    for (let again = 0; again < 2; again++) await scanFinding(stack, [inSync(WEB, { ignored: [change("ami")] })]);
    await use.addIgnoreRule(SYSTEM, { address: "other", field: "*", reason: "Unrelated" });
    expect(await only()).toMatchObject({ state: "ignored", ignoredByCode: true });
    await scanFinding(stack, [drifted(WEB, "ami")]);
    expect(await activity()).toEqual(["opened", "ignored", "unignored"]);
  });

  test("what the first release resolved by absorption reopens, and what was fixed regresses", async () => {
    const stack = await addStack("app");
    const notices = await listen();
    await scanFinding(stack, [strayRules([22], { stray: undefined }), drifted(WEB, "ami", "user_data")]);
    const { id, openedAt } = await only({ q: GROUP });
    await db().finding.updateMany({ data: { state: "resolved", resolvedAt: new Date() } });

    await scanFinding(stack, [strayRules([22], { cause: "masked" }), drifted(WEB, "ami")]);
    const reopened = await only({ q: GROUP });
    expect(reopened).toMatchObject({ id, openedAt, state: "open", regressed: false, resolvedAt: null });
    expect(reopened.events.at(-1)).toMatchObject({ kind: "reopened", text: expect.stringContaining("absorbed") });
    expect(await only({ q: "ami" })).toMatchObject({ regressed: true });
    expect(await notices()).toBe(2);

    await scanFinding(stack, [drifted(WEB, change("user_data", { cause: "masked", state: "new" }))]);
    expect(await only({ q: "user_data" })).toMatchObject({ regressed: true });
  });

  test("a state that goes back or is replaced is a warning until someone dismisses it", async () => {
    const id = await addStack("app");
    const warnings = async () => (await use.stacks(SYSTEM, {})).items[0]!.warnings;
    for (const state of [stateAt(39), stateAt(40), {}]) await scanReporting(id, [], state);
    expect(await warnings()).toEqual([]);
    for (const state of [stateAt(3), stateAt(4)]) await scanReporting(id, [], state);
    const [warning] = await warnings();
    expect(await warnings()).toMatchObject([{ kind: "serial", message: expect.stringContaining("from 40 to 3") }]);

    const input = { stackId: id, id: warning!.id };
    await expect(use.dismissStackWarning(await addUser("viewer"), input)).rejects.toThrow("operator");
    await use.dismissStackWarning(await addUser("operator"), input);
    await scanReporting(id, [], stateAt(1, "second"));
    expect((await use.stack(SYSTEM, { id })).warnings).toMatchObject([{ kind: "lineage" }]);
    expect((await use.auditLog(SYSTEM, {})).items).toMatchObject([{ action: "stack.warning-dismissed" }]);
  });

  test("an admin's severity rules rate open findings again, and travel in the import file", async () => {
    const stack = await addStack("app");
    const found = [drifted(WEB, "ami"), drifted("aws_sqs_queue.jobs", "delay_seconds")];
    await scanFinding(stack, found);
    await use.ignoreFindings(SYSTEM, { ids: [(await only({ q: "ami" })).id], reason: "Known" });
    const rule = { type: "aws_instance", field: "ami", severity: "critical" } as const;
    await use.saveSeverityRule(SYSTEM, { ...rule, severity: "low" });
    expect(await use.saveSeverityRule(SYSTEM, rule)).toEqual({ rated: 1 });
    await scanFinding(stack, found);
    expect(await only({ severity: "critical" })).toMatchObject({
      state: "open",
      severityRule: "An admin's rule for aws_instance ami",
    });
    await expect(use.saveSeverityRule(SYSTEM, { ...rule, type: WEB })).rejects.toThrow("not an address");

    await db().stack.updateMany({ data: { kind: "pushed" } });
    const text = await exportConfiguration();
    await use.removeSeverityRule(SYSTEM, { type: rule.type, field: rule.field });
    expect(await all({ severity: "medium" })).toHaveLength(2);
    const read = (text: string) => importConfiguration(SYSTEM, { name: "suture.yaml", text, readSecret: () => "" });
    expect([await read(text), await read(text)]).toMatchObject([[{ outcome: "added" }], [{ outcome: "unchanged" }]]);
    await read("version: 1\n");
    expect([await use.severityRules(SYSTEM, {}), await all({ severity: "critical" })]).toMatchObject([[rule], [{}]]);
    await expect(read(text.replace("critical", "urgent"))).rejects.toThrow("Choose one of low, medium");
    expect((await use.auditLog(SYSTEM, {})).items.filter(({ action }) => action.startsWith("severity"))).toHaveLength(
      4,
    );
  });
});
