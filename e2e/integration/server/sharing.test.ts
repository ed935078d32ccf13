import { expect, test, vi } from "vitest";
import { childrenOf, placeResources } from "../../../lib/report/digest-tree";
import { entriesOf } from "../../../lib/report/digest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { handleShareExport } from "../../../lib/server/http/share-export";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { openShare } from "../../../lib/server/shares/open";
import { addUser, everythingStored, onEachDatabase } from "./installation";
import { ACCOUNT, addStack, drifted, inSync, scanFailing, scanFinding, scanReporting, strayRules } from "./reports";

const tokenOf = ({ url }: { url: string }) => url.split("/").at(-1)!;
const open = (share: { url: string }, visitor?: typeof SYSTEM) => openShare(tokenOf(share), visitor, { count: true });

onEachDatabase("share links", () => {
  test("a snapshot is frozen, holds only the relevant lines, and its token is not stored", async () => {
    const stack = await addStack("app");
    const quiet = inSync("aws_vpc.main", { source: { file: "main.tf", line: 3, commit: null } });
    const scan = await scanFinding(stack, [drifted("aws_instance.web", "ami"), quiet]);
    const share = await use.createShare(SYSTEM, { subject: { kind: "scan", id: scan } });
    await scanFinding(stack, []);

    const opened: any = await open(share);
    expect(opened.digest.stacks[0].resources).toMatchObject([{ status: "drift" }, { status: "in-sync" }]);
    expect(opened.digest.stacks[0].files).toEqual([
      { file: "main.tf", firstLine: 18, text: "# line 18\n# line 19\n# line 20\n# line 21\n# line 22" },
    ]);
    expect(JSON.stringify(opened)).not.toMatch(new RegExp(`${stack}|${scan}|platform@example.com`));
    expect(tokenOf(share)).toHaveLength(43);
    expect(await everythingStored()).not.toContain(tokenOf(share));
  });

  test("one finding, or a filtered view, shares nothing else", async () => {
    await scanFinding(await addStack("app"), [
      drifted("aws_instance.web", "ami", "tags.Team"),
      drifted("aws_vpc.main", "tags.Team"),
    ]);
    const [worst] = (await use.findings(SYSTEM, {})).items;
    const fields = async (subject: any) =>
      ((await open(await use.createShare(SYSTEM, { subject }))) as any).digest.stacks[0].resources.flatMap(
        ({ changes }: any) => changes.map(({ field }: any) => field),
      );
    expect(await fields({ kind: "finding", id: worst!.id })).toEqual(["ami"]);
    expect(await fields({ kind: "findings", filter: { severity: "low" } })).toEqual(["tags.Team", "tags.Team"]);
  });

  test.each(["json", "csv", "md", "sarif"] as const)(
    "a %s export with no findings still names a stack whose scan failed",
    async (format) => {
      await scanFailing(await addStack("app"));
      expect((await use.exportFindings(SYSTEM, { format })).body).toContain("latest scan failed");
    },
  );

  test("every format and the shared tree carry each finding's state and severity, under one stack", async () => {
    const stack = await addStack("app");
    const scan = await scanFinding(stack, [
      strayRules([22]),
      drifted("aws_instance.web", "ami", "tags.Team", "user_data"),
    ]);
    await scanFinding(stack, [inSync("aws_security_group.web"), drifted("aws_instance.web", "ami", "tags.Team")]);
    await use.ignoreFindings(SYSTEM, {
      ids: [(await use.findings(SYSTEM, { q: "ami" })).items[0]!.id],
      reason: "Known",
    });
    const expected = [
      "ami ignored medium",
      "ingress resolved critical",
      "tags.Team open low",
      "user_data resolved medium",
    ];

    for (const exported of [
      (format: any) => use.exportFindings(SYSTEM, { state: "all", format }),
      (format: any) => use.exportScan(SYSTEM, { id: scan, format }),
    ]) {
      const { stacks } = JSON.parse((await exported("json")).body);
      expect(stacks).toHaveLength(1);
      const marks = stacks[0].resources.flatMap(({ findings }: any) => findings);
      expect(marks.map(({ field, state, severity }: any) => `${field} ${state} ${severity}`).sort()).toEqual(expected);

      const [head, ...rows] = (await exported("csv")).body.trim().split("\r\n");
      expect(head).toMatch(/^"stack","account".*"author","subject","finding_state","line_author",/);
      expect(rows.find((row) => row.includes("ingress"))).toMatch(/"critical".*"resolved","Platform team"/);
      expect((await exported("md")).body).toContain("| ignored | medium | aws\\_instance.web | ami |");
      const { results } = JSON.parse((await exported("sarif")).body).runs[0];
      expect(results.map((it: any) => `${it.properties.state} ${it.suppressions.length}`).sort()).toEqual([
        "ignored 1",
        "open 0",
        "resolved 1",
        "resolved 1",
      ]);
    }

    const share = await use.createShare(SYSTEM, { subject: { kind: "findings", filter: { state: "all" } } });
    const placed = placeResources(((await open(share)) as any).digest);
    expect(childrenOf(placed, { account: ACCOUNT })).toMatchObject([
      { label: "app", worst: "low", counts: { drift: 1 } },
    ]);
    expect(childrenOf(placed, { account: ACCOUNT, stackId: "0" })).toMatchObject([
      { label: "aws_instance.web", fields: ["ami", "tags.Team", "user_data"] },
      { findings: [{ state: "resolved", severity: "critical" }] },
    ]);
  });

  test("a first-release snapshot opens with its stack once, and the states that its notes gave", async () => {
    const share = await use.createShare(SYSTEM, { subject: { kind: "findings" } });
    const part = (scannedAt: string, text: string, resource: object) => ({
      ...{ name: "app", scannedAt, commits: {}, resources: [resource] },
      files: [{ file: "main.tf", firstLine: 18, text: `\n\n${text}` }],
    });
    const stacks = [
      part("2026-01-01", "then", { ...drifted("aws_instance.web", "ami"), notes: ["ami is marked resolved."] }),
      part("2026-01-02", "now", drifted("aws_instance.web", "tags.Team")),
    ];
    await db().share.updateMany({ data: { snapshot: JSON.stringify({ formatVersion: 1, title: "", stacks }) } });
    const { digest }: any = await open(share);
    expect(digest.stacks).toHaveLength(1);
    expect(entriesOf(digest).map(({ state, files }) => `${state} ${files[0]!.text.trim()}`)).toEqual([
      "open now",
      "resolved then",
    ]);
  });

  test("what a pipeline audit did not check is in every format, and a later failure in a scan's", async () => {
    const stack = await addStack("pipeline/infra");
    const notChecked = [{ file: "deploy.yml", line: 7, message: "A remote workflow was not followed" }];
    const id = await scanReporting(stack, [], { mode: "pipeline", pipeline: { notChecked } } as object);
    await scanFailing(stack);
    await db().stack.update({ where: { id: stack }, data: { kind: "pipeline" } });
    for (const format of ["json", "csv", "md", "sarif"] as const) {
      for (const { body } of [
        await use.exportScan(SYSTEM, { id, format }),
        await use.exportFindings(SYSTEM, { format }),
      ]) {
        expect(body).toMatch(/deploy\.yml\\?:7\\?: A remote workflow was not followed/);
        expect(body).toContain("latest scan failed");
      }
    }
  });

  test("a list's link is titled by its filter, and names no stack outside its maker's role", async () => {
    const [dev, prod] = [await addStack("dev", "env=dev"), await addStack("prod")];
    await scanFinding(dev, [strayRules([22])]);
    const maker = await addUser([{ role: "operator", accounts: [], labels: ["env=dev"] }]);
    const filter = { severity: ["critical", "high"], stack: [dev, prod], q: "ingress" };
    expect((await use.createShare(maker, { subject: { kind: "findings", filter } })).title).toBe(
      "1 open finding: critical or high, in stack dev, matching “ingress”",
    );
  });

  test("a link counts its views, can need a sign-in, expires and is revoked", async () => {
    const [maker, other] = [await addUser("operator"), await addUser("operator")];
    const share = await use.createShare(maker, { subject: { kind: "findings" } });
    const exported = async () =>
      (await handleShareExport(new Request(`${share.url}/export?format=csv`), tokenOf(share))).status;
    expect([(await open(share)).state, await exported()]).toEqual(["open", 200]);

    await use.changeShare(maker, { id: share.id, signedInOnly: true, expiresInDays: 1 });
    expect([(await open(share)).state, await exported(), (await open(share, other)).state]).toEqual([
      "needs-sign-in",
      401,
      "open",
    ]);
    expect((await use.shares(maker, {})).items).toMatchObject([{ views: 2 }]);

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 86_500_000 });
    expect(await open(share, other).finally(() => vi.useRealTimers())).toEqual({ state: "gone" });

    await expect(use.revokeShare(other, { id: share.id })).rejects.toThrow("does not exist");
    await use.revokeShare(maker, { id: share.id });
    expect([(await open(share, other)).state, await exported()]).toEqual(["gone", 404]);
  });
});
