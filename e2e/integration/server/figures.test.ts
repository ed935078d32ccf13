import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { filterFromUrl } from "../../../components/findings/filter-from-url";
import { LINKS } from "../../../components/overview/links";
import { treeFilterFromUrl } from "../../../components/tree/filter-from-url";
import type { TreeNode, TreePath } from "../../../lib/report/tree";
import type { ResourceResult } from "../../../lib/report/types";
import { type Actor, SYSTEM } from "../../../lib/server/access/roles";
import { dayOf, recordOpenFindings } from "../../../lib/server/overview/trend";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { addUser, onEachDatabase } from "./installation";
import { ACCOUNT, addStack, change, drifted, inSync, scanFailing, scanFinding, strayRules, unchecked } from "./reports";

const DAY_MS = 86_400_000;
const OTHER = "222222222222";
const searchIn = (link: string) => new URL(link, "http://localhost").searchParams;
const listed = async (actor: Actor, link: string) => (await use.findings(actor, filterFromUrl(searchIn(link)))).total;
const advance = (ms: number) => vi.setSystemTime(Date.now() + ms);
const freezeClock = () => vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-03-10T09:00:00Z") });
afterEach(() => void vi.useRealTimers());

/** Opens every node, as a person would, and checks that each one's counts add up to the resources under it. */
async function leaves(
  actor: Actor,
  filter: object,
  parent: TreePath = {},
): Promise<(TreeNode & { level: "resource" })[]> {
  const found = [];
  for (const node of (await use.tree(actor, { ...filter, parent, limit: 200 })).items) {
    if (node.level === "resource") {
      found.push(node);
      continue;
    }
    const under = await leaves(actor, filter, node.path);
    for (const [status, count] of Object.entries(node.counts))
      expect(
        under.filter((leaf) => leaf.status === status),
        `${status} in ${node.label}`,
      ).toHaveLength(count);
    expect(
      under.filter((leaf) => leaf.inPart),
      `in part in ${node.label}`,
    ).toHaveLength(node.inPart);
    found.push(...under);
  }
  return found;
}

async function expectFiguresEqualLists(actor: Actor) {
  const { open, bySeverity, coverage, grid, trend, timeToResolve, stacks } = await use.overview(actor, {});
  const findings: [string, number][] = [
    [LINKS.open, open],
    [LINKS.resolved(timeToResolve.since), timeToResolve.resolved],
    ...bySeverity.map((part): [string, number] => [LINKS.severity(part.severity), part.open]),
    ...trend.slice(-5).map((bar): [string, number] => [LINKS.day(bar.day), bar.open]),
    ...grid.rows.flatMap((row): [string, number][] => [
      [LINKS.row(row), row.open],
      ...row.cells.map((cell): [string, number] => [LINKS.cell(row, cell.stackId), cell.open]),
    ]),
  ];
  for (const [link, figure] of findings) expect(await listed(actor, link), link).toBe(figure);
  expect(grid.rows.reduce((sum, row) => sum + row.open, grid.openElsewhere)).toBe(open);

  const inTree = (link: string) => leaves(actor, treeFilterFromUrl(searchIn(link)));
  expect(await inTree(LINKS.resources)).toHaveLength(coverage.total);
  expect(await inTree(LINKS.unchecked)).toHaveLength(coverage.total - coverage.checked);
  const inPart = await inTree(LINKS.inPart);
  expect(inPart).toHaveLength(coverage.inPart);
  expect(inPart.filter((leaf) => !leaf.inPart || leaf.status !== "in-sync")).toEqual([]);
  expect((await inTree(LINKS.resources)).filter((leaf) => leaf.inPart)).toHaveLength(coverage.inPart);

  for (const [link, figure] of [
    [LINKS.stacks, stacks.total - stacks.audits - stacks.inventories],
    [LINKS.audits, stacks.audits],
    [LINKS.inventories, stacks.inventories],
    ...(["failed", "partial", "never", "overdue"] as const).map(
      (health) => [LINKS.health(health), stacks[health]] as const,
    ),
  ] as const) {
    const search = searchIn(link);
    const filter: any = { health: search.get("health") ?? undefined, kind: search.getAll("kind") };
    expect((await use.stacks(actor, filter)).total, link).toBe(figure);
  }
}

const KINDS = ["terraform", "terraform", "pushed", "inventory", "pipeline"];
const ACCOUNTS = [ACCOUNT, OTHER, undefined];
const STATUSES = ["drift", "drift", "in-sync", "in-part", "missing", "orphaned", "unchecked", "unmanaged"] as const;

function resourceOf(
  kind: string,
  index: number,
  [status, account]: [(typeof STATUSES)[number], number],
): ResourceResult {
  if (kind === "pipeline") {
    const violation = { rule: "r", title: "", severity: "high" as const, message: status, risk: "", fix: "" };
    return { address: `r: job ${index}`, type: "pipeline", status: "drift", changes: [], violation };
  }
  const module = index % 2 ? "module.m" : undefined;
  const address = `${module ? `${module}.` : ""}aws_instance.r${index}`;
  const place = { module, account: ACCOUNTS[account] };
  if (kind === "inventory" || status === "unmanaged")
    return { ...inSync(address), ...place, address: undefined, crn: `crn:aws:1::x:${index}`, status: "unmanaged" };
  if (status === "in-part") return { ...inSync(address, { notCompared: ["user_data"] }), ...place };
  if (status === "drift") return { ...drifted(address, "ami", "tags.Team"), ...place };
  return { ...(status === "unchecked" ? unchecked(address) : inSync(address, { status })), ...place };
}

const stackIndex = fc.nat(KINDS.length - 1);
const resources = fc.array(fc.tuple(fc.constantFrom(...STATUSES), fc.nat(2)), { maxLength: 6, size: "max" });
const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ scan: stackIndex, resources }) },
  { weight: 1, arbitrary: fc.record({ fail: stackIndex }) },
  { weight: 2, arbitrary: fc.record({ ignore: fc.integer({ min: 1, max: 4 }) }) },
  { weight: 2, arbitrary: fc.constant({ nextDay: true }) },
);

/** The made-up runner serves only Terraform's kind, so a stack takes its own after each scan. */
async function asKind(id: string, kind: string, scan: () => Promise<unknown>) {
  await db().stack.update({ where: { id }, data: { kind: "terraform" } });
  await scan();
  await db().stack.update({ where: { id }, data: { kind } });
}

onEachDatabase("browsing", () => {
  test("after any history, each figure on the overview equals the list that it opens", async () => {
    freezeClock();
    const limited = await addUser([{ role: "viewer", accounts: [], labels: ["env=dev"] }]);
    const history = fc.array(step, { minLength: 14, maxLength: 14 });
    const property = fc.asyncProperty(history, async (steps) => {
      await db().stack.deleteMany();
      const ids: string[] = [];
      for (const [index, kind] of KINDS.entries()) {
        ids.push(await addStack(`s${index}`, index % 2 ? "env=prod" : "env=dev"));
        await asKind(ids[index]!, kind, async () => {});
      }
      const openAtEndOf = new Map<string, number>();
      for (const next of steps) {
        advance(1000);
        if ("scan" in next) {
          const found = next.resources.map((shape, index) => resourceOf(KINDS[next.scan]!, index, shape));
          await asKind(ids[next.scan]!, KINDS[next.scan]!, () => scanFinding(ids[next.scan]!, found));
        } else if ("fail" in next) {
          await asKind(ids[next.fail]!, KINDS[next.fail]!, () => scanFailing(ids[next.fail]!));
        } else if ("ignore" in next) {
          const where = { state: "open" };
          const orderBy = [{ address: "asc" as const }, { field: "asc" as const }, { stack: { name: "asc" as const } }];
          const chosen = await db().finding.findMany({ where, orderBy, take: next.ignore });
          if (chosen.length > 0) await use.ignoreFindings(SYSTEM, { ids: chosen.map(({ id }) => id), reason: "Known" });
        }
        await recordOpenFindings();
        openAtEndOf.set(dayOf(0), await db().finding.count({ where: { state: "open" } }));
        if ("nextDay" in next) advance(DAY_MS);
      }
      for (const actor of [SYSTEM, limited]) await expectFiguresEqualLists(actor);
      const { trend } = await use.overview(SYSTEM, {});
      for (const [day, open] of openAtEndOf) expect(trend).toContainEqual({ day, open });
    });
    await fc.assert(property, { seed: 18, numRuns: 5, endOnFailure: true });
  });

  test("yesterday's bar still opens what is ignored today, and a median of two is between them", async () => {
    freezeClock();
    const stack = await addStack("app");
    const [a, b, c] = ["a", "b", "c"].map((name) => drifted(`aws_instance.${name}`, "ami"));
    await scanFinding(stack, [a!, b!, c!]);
    advance(309_000);
    await scanFinding(stack, [inSync(a!.address!), b!, c!]);
    advance(429_000);
    await scanFinding(stack, [inSync(a!.address!), inSync(b!.address!), c!]);
    await recordOpenFindings();
    advance(DAY_MS);
    await use.ignoreFindings(SYSTEM, { ids: [(await use.findings(SYSTEM, {})).items[0]!.id], reason: "Known" });
    await recordOpenFindings();

    const { trend, timeToResolve } = await use.overview(SYSTEM, {});
    expect(timeToResolve).toMatchObject({ resolved: 2, medianSeconds: 523.5 });
    expect(trend.slice(-3).map(({ open }) => open)).toEqual([0, 1, 0]);
    expect((await use.findings(SYSTEM, { state: "all", openOn: dayOf(1) })).items).toMatchObject([
      { address: c!.address, state: "ignored" },
    ]);
  });

  test("the tree takes the list's filters, and its rows carry severity and state", async () => {
    const [app, data, broken] = [await addStack("app"), await addStack("data"), await addStack("broken")];
    const web = {
      ...drifted("module.m.aws_instance.web", "ami", change("tags.A", { cause: "masked" })),
      module: "module.m",
    };
    const scanId = await scanFinding(app, [strayRules([22]), web, inSync("aws_vpc.main")]);
    await scanFinding(data, [inSync("aws_s3_bucket.logs", { status: "missing", account: OTHER, region: "eu-west-1" })]);
    await scanFinding(broken, [inSync("aws_vpc.old")]);
    await scanFailing(broken);
    const ami = (await use.findings(SYSTEM, { q: "ami" })).items[0]!;
    await use.ignoreFindings(SYSTEM, { ids: [ami.id], reason: "Known" });
    const found = async (filter: object) =>
      (await leaves(SYSTEM, filter)).map(({ label, fields }) => [label, ...fields].join(" "));

    for (const filter of [{ account: OTHER }, { region: "eu-west-1" }, { stack: data }, { severity: "high" }])
      expect(await found(filter)).toEqual(["aws_s3_bucket.logs"]);
    expect(await found({ type: "aws_vpc", stack: [app, data] })).toEqual(["aws_vpc.main"]);
    expect(await found({ cause: "masked", q: "WEB" })).toEqual(["aws_instance.web tags.A"]);
    expect(await found({ cause: "masked", severity: "medium" })).toEqual([]);
    expect(await found({ q: "%" })).toEqual([]);
    expect((await use.tree(SYSTEM, { parent: { account: ACCOUNT }, severity: "critical" })).items).toMatchObject([
      { label: "broken", failed: 1 },
      { label: "app", worst: "critical", counts: { drift: 1, "in-sync": 0 } },
    ]);
    expect((await use.tree(SYSTEM, {})).items).toMatchObject([{ worst: "critical" }, { worst: "high" }]);
    expect((await use.tree(SYSTEM, { parent: { account: ACCOUNT, stackId: app } })).items).toMatchObject([
      { label: "module.m", worst: "low" },
      { findings: [{ field: "ingress", state: "open", severity: "critical" }] },
      { findings: [] },
    ]);
    expect(await leaves(SYSTEM, { severity: "medium" })).toMatchObject([
      { findings: [{ field: "ami", state: "ignored" }] },
    ]);
    expect(await use.treeChoices(SYSTEM, { facet: "region" })).toEqual([
      { value: "eu-west-1" },
      { value: "us-east-1" },
    ]);

    // An earlier scan is filtered by what it found then.
    await scanFinding(app, [strayRules([8080]), web]);
    expect(await found({ severity: "critical" })).toEqual([]);
    expect(await found({ severity: "critical", scanId })).toEqual(["aws_security_group.web ingress"]);
  });

  test("only scans of one stack are compared, oldest first, and drift that is back has regressed", async () => {
    const [app, data] = [await addStack("app"), await addStack("data")];
    const before = await scanFinding(app, [inSync("aws_instance.web")]);
    const first = await scanFinding(app, [drifted("aws_instance.web", "ami")]);
    const clean = await scanFinding(app, [inSync("aws_instance.web")]);
    const back = await scanFinding(app, [drifted("aws_instance.web", "ami", "tags.A")]);
    const kinds = async (from: string, to: string) =>
      (await use.compareScans(SYSTEM, { from, to })).differences.map(({ kind, field }) => `${kind} ${field}`);

    expect(await kinds(before, first)).toEqual(["appeared ami"]);
    expect(await kinds(clean, back)).toEqual(["regressed ami", "appeared tags.A"]);
    expect(await kinds(back, clean)).toEqual(["regressed ami", "appeared tags.A"]);
    await expect(kinds(back, await scanFinding(data, []))).rejects.toThrow("different stacks, app and data");
  });
});
