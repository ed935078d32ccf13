import { afterEach, expect, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { all, listen, only, states } from "./finding-queries";
import { addUser, onEachDatabase } from "./installation";
import { addStack, change, drifted, inSync, scanFinding, strayRules } from "./reports";

const [WEB, GROUP] = ["aws_instance.web", "aws_security_group.web"];
const ignoreAll = async (reason = "Known") =>
  use.ignoreFindings(SYSTEM, { ids: (await all()).map(({ id }) => id), reason });

afterEach(() => void vi.useRealTimers());

onEachDatabase("ignoring", () => {
  test("one finding is ignored only for the change that was seen", async () => {
    const stack = await addStack("app");
    const notices = await listen();
    const stateWith = async (...given: Parameters<typeof strayRules>) => {
      await scanFinding(stack, [strayRules(...given)]);
      return (await only()).state;
    };
    await stateWith([8080, 9090]);
    await ignoreAll();
    expect([await stateWith([9090, 8080], { cause: "masked" }), await stateWith([8080])]).toEqual([
      "ignored",
      "ignored",
    ]);
    expect([await stateWith([8080, 22]), await notices()]).toEqual(["open", 2]);
    expect((await only({ severity: "critical" })).events.at(-1)).toMatchObject({
      kind: "unignored",
      text: "The change is not the one that was ignored.",
    });
    expect(await stateWith([8080])).toBe("ignored");
  });

  test("a pattern covers critical findings only when it says so, and replaces its twin", async () => {
    const stack = await addStack("app");
    const rule = { address: "*", field: "ingress", reason: "Managed by hand" };
    await use.addIgnoreRule(SYSTEM, rule);
    await scanFinding(stack, [strayRules([8080])]);
    expect((await only()).state).toBe("ignored");
    await scanFinding(stack, [strayRules([8080, 22])]);
    expect((await only()).state).toBe("open");
    expect(await use.addIgnoreRule(SYSTEM, { ...rule, coversCritical: true })).toMatchObject({ ignored: 1 });
    expect((await use.ignoreRules(SYSTEM, {})).total).toBe(1);
  });

  test("the first release's rules keep what they covered", async () => {
    const stackId = await addStack("app");
    const key = drifted("aws_kms_key.main", change("is_enabled", { declared: true, live: false }));
    await scanFinding(stackId, [key, drifted(WEB, "ami")]);
    await db().finding.updateMany({ data: { state: "ignored", severity: 1 } });
    const terms = { stackId, reason: "Known", createdBy: "Admin", isPattern: false };
    await db().ignoreRule.createMany({
      data: [
        { ...terms, address: "*", field: "ingress", isPattern: true },
        { ...terms, address: WEB, field: "ami" },
        { ...terms, address: key.address!, field: "is_enabled" },
        { ...terms, address: key.address!, field: "is_enabled" },
      ],
    });
    await scanFinding(stackId, [key, strayRules([22]), drifted(WEB, change("ami", { live: "newer" }))]);
    expect(await all({ state: "open" })).toMatchObject([{ field: "ami" }]);
    await use.removeIgnoreRule(SYSTEM, (await only({ q: "kms" })).ignoreRule!);
    expect(await only({ q: "kms" })).toMatchObject({ state: "open", severity: "high" });
  });

  test("ignoring twice leaves one rule, and a resolved finding cannot be ignored", async () => {
    const stack = await addStack("app");
    await scanFinding(stack, [drifted(WEB, "ami")]);
    await ignoreAll("First");
    await ignoreAll("Second");
    const { items } = await use.ignoreRules(SYSTEM, {});
    expect(items).toMatchObject([{ reason: "Second", findings: 1 }]);
    await use.removeIgnoreRule(SYSTEM, items[0]!);
    expect((await only()).state).toBe("open");
    await scanFinding(stack, [inSync(WEB)]);
    await expect(ignoreAll()).rejects.toThrow(`${WEB} ami is resolved`);
  });

  test("a baseline accepts today's stray parts, within the filter and the role", async () => {
    const [dev, prod] = [await addStack("dev", "env=dev"), await addStack("prod")];
    const lostOne = { ...strayRules([80], { removed: [{ from_port: 443 }] }), address: "aws_security_group.api" };
    await scanFinding(prod, [strayRules([22]), lostOne, drifted(WEB, "ami")]);
    await scanFinding(dev, [{ ...strayRules([80]), address: "aws_security_group.dev" }]);
    const developer = await addUser([{ role: "operator", labels: ["env=dev"], accounts: [] }]);
    expect(await use.acceptBaseline(developer, { filter: { severity: "critical" }, reason: "Old" })).toEqual({
      accepted: 0,
    });
    expect(await use.acceptBaseline(developer, { filter: {}, reason: "Old" })).toEqual({ accepted: 1 });
    expect(await use.baseline(SYSTEM, { stackId: prod })).toEqual({ strays: 1, unmanaged: 0, critical: 1 });
    await use.acceptBaseline(SYSTEM, { stackId: prod, reason: "From before Terraform" });
    expect((await only({ q: GROUP })).ignoreRule!.reason).toMatch(/^Baseline of .*: From before Terraform$/);
    expect(await all({ state: "open" })).toHaveLength(2);

    await scanFinding(prod, [strayRules([22, 3389])]);
    expect((await states())[`${GROUP} ingress`]).toBe("open");
    await expect(use.acceptBaseline(SYSTEM, { reason: "Old" })).rejects.toThrow("either a stack or a filter");
  });

  test("a finding that flaps is told twice, then when it gets worse or has waited", async () => {
    const stack = await addStack("app");
    const notices = await listen();
    const flap = async (ports: number[], times: number) => {
      for (let turn = 0; turn < times; turn++) {
        await scanFinding(stack, [inSync(GROUP)]);
        await scanFinding(stack, [strayRules(ports)]);
      }
      return notices();
    };
    expect([await flap([80], 5), await flap([81], 1), await flap([22], 3), await flap([22, 23], 2)]).toEqual([
      2, 2, 3, 4,
    ]);

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 25 * 3_600_000 });
    for (let again = 0; again < 2; again++) await scanFinding(stack, [strayRules([22, 23])]);
    expect(await notices()).toBe(5);
  });

  test("an open finding that turns critical is told again", async () => {
    const stack = await addStack("app");
    const notices = await listen();
    for (const ports of [[80], [80, 81], [80, 22], [22]]) await scanFinding(stack, [strayRules(ports)]);
    expect(await notices()).toBe(2);
  });

  test("a finding is assigned only to someone who can see it", async () => {
    const stack = await addStack("prod", "env=prod");
    await scanFinding(stack, [drifted(WEB, "ami")]);
    const outsider = await addUser([{ role: "operator", labels: ["env=dev"], accounts: [] }], "Developer");
    await addUser("viewer", "Auditor");
    const input = { ids: [(await only()).id], userId: outsider.id };
    await expect(use.assignFindings(SYSTEM, input)).rejects.toThrow("Developer cannot see prod");
    expect(await use.assignees(SYSTEM, { stackIds: [stack] })).toMatchObject([{ name: "Auditor" }]);
  });
});
