import { expect, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { handleShareExport } from "../../../lib/server/http/share-export";
import * as use from "../../../lib/server/registry";
import { openShare } from "../../../lib/server/shares/open";
import { addUser, everythingStored, onEachDatabase } from "./installation";
import { addStack, drifted, inSync, scanFailing, scanFinding } from "./reports";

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
