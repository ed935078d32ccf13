import { expect, test } from "vitest";
import type { ReportDiagnostic } from "../../../lib/report/types";
import { SYSTEM } from "../../../lib/server/access/roles";
import { exportConfiguration } from "../../../lib/server/configuration/export";
import { importConfiguration } from "../../../lib/server/configuration/import";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { settingsOf } from "../../../lib/server/stacks/settings";
import { onSqlite } from "./installation";
import { addStack, drifted, inSync, scanFailing, scanFinding, scanReporting } from "./reports";

const load = (text: string) => importConfiguration(SYSTEM, { name: "suture.yml", text, readSecret: () => "" });
const fileWith = (stacks: Record<string, object>) =>
  JSON.stringify({
    version: 1,
    backends: [{ name: "states", type: "local", folder: "/srv/states" }],
    stacks: Object.entries(stacks).map(([name, rest]) => ({
      name,
      backend: "states",
      state: `${name}.tfstate`,
      ...rest,
    })),
  });
const depths = async () =>
  Object.fromEntries((await db().stack.findMany()).map((stack) => [stack.name, settingsOf(stack).depth]));
/** As the first release stored them. */
const storeAsReleased = (name: string, settings: object) => db().stack.update({ where: { name }, data: { settings } });

onSqlite("depth", () => {
  test("the import file sets a depth by either name, and a wrong one is refused", async () => {
    await load(fileWith({ plain: {}, quick: { depth: "quick" }, deep: { depth: "deep" }, old: { deepScan: true } }));
    expect(await depths()).toEqual({ plain: "full", quick: "quick", deep: "deep", old: "deep" });
    await load(fileWith({ old: {}, deep: { depth: "quick", deepScan: true } }));
    expect(await depths()).toEqual({ plain: "full", quick: "quick", deep: "quick", old: "full" });
    await expect(load(fileWith({ plain: { depth: "fast" } }))).rejects.toThrow(/depth.*quick.*full.*deep/s);
  });

  test("a released stack stays quick through an edit, an import, and an export into a new installation", async () => {
    const file = fileWith({ app: {}, planned: { deepScan: true }, fresh: { readSecrets: true } });
    await load(file);
    const { id } = await storeAsReleased("app", { deepScan: false });
    await storeAsReleased("planned", { deepScan: true });
    const expected = { app: "quick", planned: "deep", fresh: "full" };

    expect((await load(file)).filter(({ outcome }) => outcome !== "unchanged")).toEqual([]);
    const exported = await exportConfiguration();
    await use.updateStack(SYSTEM, { id, settings: { protected: true } });
    expect(await depths()).toEqual(expected);
    await db().stack.deleteMany();
    await load(exported);
    expect([await depths(), await exportConfiguration()]).toEqual([expected, exported]);
    expect(exported).toContain("readSecrets: true");
  });

  test("one action moves the quick stacks to full scans, and keeps their findings and other settings", async () => {
    const [app] = [await addStack("app"), await addStack("planned"), await addStack("pushed")];
    await storeAsReleased("app", { protected: true });
    await storeAsReleased("planned", { deepScan: true });
    await db().stack.update({ where: { name: "pushed" }, data: { kind: "pushed" } });
    await scanFinding(app, [drifted("aws_instance.web", "ami")]);
    const { items: findings } = await use.findings(SYSTEM, {});

    expect(await use.quickStacks(SYSTEM, {})).toEqual({ total: 1, names: ["app"] });
    expect([await use.moveToFullScans(SYSTEM, {}), await use.moveToFullScans(SYSTEM, {})]).toEqual([
      { moved: 1 },
      { moved: 0 },
    ]);
    expect(await depths()).toMatchObject({ app: "full", planned: "deep" });
    expect((await use.stack(SYSTEM, { id: app })).settings.protected).toBe(true);
    expect(await db().scan.findMany({ where: { status: "queued" } })).toMatchObject([{ stackId: app }]);
    expect((await use.auditLog(SYSTEM, {})).items).toMatchObject([{ action: "stack.changed", target: "app" }]);
    await scanReporting(app, [drifted("aws_instance.web", "ami")], { mode: "full" });
    expect((await use.findings(SYSTEM, {})).items).toMatchObject([{ id: findings[0]!.id }]);
  });

  test("a stack whose provider did not run does not look fully checked, until it has run", async () => {
    const id = await addStack("app");
    const message = "1 resource had at most a quick scan. The provider aws did not run.";
    const diagnostics: ReportDiagnostic[] = [{ severity: "warning", message, fellBack: true }];
    const shallow = await scanReporting(id, [inSync("aws_vpc.main", { fellBack: true })], { diagnostics });
    const reached = { depth: "quick", fellBack: true };
    expect(await use.stack(SYSTEM, { id })).toMatchObject({
      health: "partial",
      lastError: message,
      inPart: 1,
      reached,
    });
    expect((await use.overview(SYSTEM, {})).coverage).toEqual({ total: 1, checked: 1, inPart: 1 });
    expect((await use.tree(SYSTEM, { stackId: id })).items).toMatchObject([{ inPart: 1 }]);

    await scanFailing(id);
    expect((await use.overview(SYSTEM, {})).coverage).toEqual({ total: 1, checked: 0, inPart: 0 });

    await scanReporting(id, [inSync("aws_vpc.main")], { mode: "full" });
    expect(await use.stack(SYSTEM, { id })).toMatchObject({
      health: "ok",
      inPart: 0,
      reached: { depth: "full", fellBack: false },
    });
    expect(await use.scan(SYSTEM, { id: shallow })).toMatchObject({ reached, diagnostics });
    expect((await use.tree(SYSTEM, { scanId: shallow, inPart: true })).items).toMatchObject([{ inPart: 1 }]);
  });

  test("the list of what is in sync in part leaves out drift, and its severity", async () => {
    const gap = { notCompared: ["user_data"] };
    const resources = [
      inSync("aws_vpc.main"),
      inSync("aws_instance.a", gap),
      { ...drifted("aws_instance.b", "ami"), ...gap },
    ];
    await scanFinding(await addStack("app"), resources);
    expect((await use.tree(SYSTEM, { inPart: true })).items).toMatchObject([
      { counts: { drift: 0, "in-sync": 1 }, inPart: 1, worst: undefined },
    ]);
  });

  test("an admin's allowed providers are checked, audited, exported and imported", async () => {
    const allowed = async () => (await use.allowedProviders(SYSTEM, {})).allowed;
    expect((await use.allowedProviders(SYSTEM, {})).defaults).toContain("hashicorp/aws");
    await use.saveAllowedProviders(SYSTEM, { allowed: [" BPG/Proxmox", "bpg/proxmox", "acme/*"] });
    await expect(use.saveAllowedProviders(SYSTEM, { allowed: ["*/*"] })).rejects.toThrow(
      '"*/*" is not a provider source',
    );
    expect(await allowed()).toEqual(["bpg/proxmox", "acme/*"]);
    expect((await use.auditLog(SYSTEM, {})).items).toMatchObject([{ target: "allowed providers" }]);

    const exported = await exportConfiguration();
    await use.saveAllowedProviders(SYSTEM, { allowed: ["acme/*", "telmate/proxmox"] });
    expect(await load(exported)).toMatchObject([
      { name: "bpg/proxmox", outcome: "added" },
      { name: "acme/*", outcome: "unchanged" },
    ]);
    expect(await allowed()).toEqual(["acme/*", "telmate/proxmox", "bpg/proxmox"]);
    await expect(load("version: 1\nallowedProviders: [vault]\n")).rejects.toThrow(/2.*"vault" is not a provider/s);
  });
});
