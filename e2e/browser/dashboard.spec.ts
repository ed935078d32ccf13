import type { Page } from "@playwright/test";
import { startReceiver } from "../integration/server/receiver";
import { change, drifted, inSync, reportOf, SOURCE } from "../integration/server/reports";
import { expect, expectAccessible, expectHighlighted, expectNoSidewaysScroll, test, visit } from "./fixtures";

const api = async (page: Page, path: string) => (await page.request.get(`/api/v1${path}`)).json();
const stackNamed = async (page: Page, name: string) =>
  (await api(page, "/stacks")).items.find((stack: any) => stack.name === name);
const resized = async (page: Page) => (await api(page, "/findings?q=instance_type+t3.2xlarge")).items[0];

test("from the overview down to a line", async ({ admin: page }) => {
  await visit(page, "/");
  await page.getByRole("link", { name: /^\d+ critical$/ }).click();
  await expect(page).toHaveURL(/findings\?severity=critical/);
  await expect(page.getByRole("row", { name: /ingress.*0\.0\.0\.0\/0/ })).toBeVisible();
  await expect(page.getByRole("row", { name: /instance_type/ })).toHaveCount(0);

  await visit(page, "/");
  await page.getByRole("link", { name: /^envs\/production \d+ open/ }).click();
  await page.getByRole("link", { name: /instance_type.*t3\.2xlarge/ }).click();
  await expect(page.getByTestId("source-location")).toContainText("envs/production/terraform.tfvars");
  await expectHighlighted(page, /"t3\.\w+"/);
  await page.getByRole("definition").getByRole("link").nth(1).click();
  await expect(page.getByRole("row", { name: /Appeared.*instance_type/ })).toBeVisible();

  // Only a full scan reads these two types.
  for (const [type, line] of [
    ["aws_eks_cluster", /enabled_cluster_log_types = \["api", "audit"\]/],
    ["aws_cloudwatch_event_rule", /state = "ENABLED"/],
  ] as const) {
    await visit(page, `/findings/${(await api(page, `/findings?type=${type}`)).items[0].id}`);
    await expectHighlighted(page, line);
  }
  await visit(page, `/stacks/${(await stackNamed(page, "data")).id}`);
  await expect(page.getByText("Full scan", { exact: true })).toBeVisible();

  await test.step("each console change arrives on the open page, with its author", async () => {
    await visit(page, "/findings?q=module.network");
    const arrived = page.getByRole("row", { name: /Changed by Admin/ });
    for (const count of [1, 2]) {
      await page.getByRole("button", { name: "Make a console change" }).click();
      await expect(arrived).toHaveCount(count);
    }
    await arrived.getByRole("link", { name: /aws_vpc/ }).click();
    await expect(page.getByText(/calling CreateTags in the console/)).toBeVisible();
    await visit(page, `/stacks/${(await stackNamed(page, "envs/production")).id}/timeline`);
    await expect(page.getByRole("row", { name: /ModifySubnetAttribute.*Admin\s*in the console/ })).toBeVisible();
    await expect(page.getByRole("row", { name: /Launch production/ })).toBeVisible();
    await expectAccessible(page);
    await visit(page, "/connections");
    await page
      .getByRole("row", { name: /^production/ })
      .getByRole("link", { name: /just now|ago/ })
      .click();
    await expect(page.getByText("Listening", { exact: true })).toBeVisible();
    await expectAccessible(page);
  });
});

test("the tree, the filters and the command palette work by keyboard", async ({ admin: page }) => {
  await visit(page, "/drift");
  await page.keyboard.press("Control+k");
  await page.keyboard.type("cause hidden");
  await expect(page.getByRole("option", { name: /Cause: hidden/ })).toHaveAttribute("aria-selected", "true");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row", { name: /retention_in_days/ })).toBeVisible();
  await expect(page).toHaveURL(/cause=masked/);

  await visit(page, "/drift?status=drift&q=instance_type+checkout");
  await expect(page.getByRole("treeitem", { name: "instance_type" }).first()).toBeVisible();
  await page.getByRole("tree").focus();
  for (const key of ["End", "Enter"]) await page.keyboard.press(key);
  await expect(page).toHaveURL(/field=instance_type/);
  await expect(page.getByTestId("value-live")).toContainText("t3.");
  for (const key of ["Home", "ArrowLeft"]) await page.keyboard.press(key);
  await expect(page.getByRole("treeitem").first()).toHaveAttribute("aria-expanded", "false");
});

test("an ignored finding leaves the open list, stays viewable, and comes back", async ({ admin: page }) => {
  await visit(page, "/findings?q=block_public_policy");
  await page.getByLabel("Select all on this page").check();
  await page.getByRole("button", { name: "Ignore", exact: true }).click();
  await page.getByLabel("Reason").fill("Opened for the migration");
  await page.getByRole("dialog").getByRole("button", { name: "Ignore" }).click();
  await expect(page.getByText("No findings match")).toBeVisible();

  await page.getByRole("button", { name: "Ignored" }).click();
  await page.getByRole("link", { name: /block_public_policy/ }).click();
  await expect(page.getByRole("status").filter({ hasText: "Ignored by Admin; expires in 30 d" })).toContainText(
    "Opened for the migration",
  );
  await page.getByRole("button", { name: "Stop ignoring" }).click();
  await expect(page.getByText("stopped ignoring it")).toBeVisible();
});

test("a shared finding opens signed out, on a phone and on paper, until it is revoked", async ({ admin, visitor }) => {
  const before = (await api(admin, "/shares")).total;
  await visit(admin, `/findings/${(await resized(admin)).id}`);
  await admin.getByRole("button", { name: "Share" }).click();
  await admin.getByLabel("Only for people signed in").check();
  await admin.getByRole("button", { name: "Close" }).click();
  await admin.getByRole("button", { name: "Share" }).click();
  await admin.getByRole("button", { name: "Create link" }).click();
  const link = await admin.getByLabel("Link", { exact: true }).inputValue();
  expect((await api(admin, "/shares")).total).toBe(before + 1);

  const guest = await visitor({ viewport: { width: 375, height: 740 } });
  const response = await guest.goto(link);
  expect(response!.headers()).toMatchObject({ "referrer-policy": "no-referrer", "x-robots-tag": "noindex, nofollow" });
  await expect(guest.getByTestId("value-live").first()).toContainText("t3.2xlarge");
  await expectHighlighted(guest, /"t3\.\w+"/);
  await expectNoSidewaysScroll(guest);
  await expectAccessible(guest);
  await guest.getByRole("button", { name: "All resources" }).click();
  await expect(guest.getByRole("treeitem", { name: "instance_type" })).toBeVisible();
  await guest.emulateMedia({ media: "print" });
  await expect(guest.getByTestId("printed-report").getByText("▶")).toBeVisible();
  expect(await (await guest.request.get(`${link}/export?format=csv`)).text()).toContain("t3.2xlarge");
  expect((await guest.request.get(new URL("/api/v1/findings", link).href)).status()).toBe(401);

  await visit(admin, "/shares");
  const row = admin.getByRole("row", { name: /instance_type/ });
  await expect(row.getByRole("cell", { name: "1", exact: true })).toBeVisible();
  await row.getByRole("button", { name: "Revoke" }).click();
  await admin.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(row).toContainText("Revoked");
  expect((await guest.goto(link))!.status()).toBe(404);
});

test("markup in a tag or a commit subject stays text, in the dashboard and in a link", async ({
  admin: page,
  apiToken,
}) => {
  const markup = `<img src=x onerror="throw new Error('ran')"></script>`;
  const report = reportOf(
    [drifted("aws_instance.web", change(`tags.${markup}`, { live: markup })), inSync("aws_vpc.main")],
    markup,
    "markup",
  );
  const pushed = await page.request.post("/api/v1/reports", {
    headers: { authorization: `Bearer ${apiToken}` },
    data: { report, evidence: { files: { "main.tf": SOURCE }, diffs: [] } },
  });
  expect(pushed.ok()).toBe(true);
  await expect.poll(async () => (await api(page, "/findings?q=onerror")).total).toBe(1);

  await visit(page, "/findings?q=onerror");
  await page.getByRole("link", { name: /onerror/ }).click();
  await expect(page.getByRole("heading", { name: /onerror/ })).toBeVisible();
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByRole("button", { name: "Create link" }).click();
  for (const address of [page.url(), await page.getByLabel("Link", { exact: true }).inputValue()]) {
    await visit(page, address);
    await expect(page.getByTestId("value-live").first()).toContainText(markup);
    await expect(page.getByTestId("commit")).toContainText(markup);
    await expect(page.locator('img[src="x"]')).toHaveCount(0);
  }
});

test("a scheduled scan notifies a receiver once", async ({ admin: page, sandbox }) => {
  const receiver = await startReceiver();
  const { id } = await stackNamed(page, "data");
  const section = (name: string) => page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
  const save = async (name: string, fields: Record<string, string>) => {
    await visit(page, `/stacks/${id}/settings`);
    for (const [label, value] of Object.entries(fields))
      await section(name).getByLabel(label, { exact: true }).fill(value);
    await section(name).getByRole("button", { name: "Save" }).click();
    await expect(page.getByText("Saved. It applies")).toBeVisible();
  };

  await visit(page, "/settings/notifications");
  await page.getByRole("button", { name: "Add channel" }).click();
  await page.getByLabel("Name").fill("Data team");
  await page.getByLabel("Webhook URL").fill(receiver.url);
  await page.getByLabel("Only stacks labelled").fill("team=data");
  await page.getByRole("button", { name: "Save channel" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();

  // Pairing the state with another root's code gives findings that are new.
  await save("Code", { "Root module’s folder": "envs/staging" });
  await save("General", { Labels: "team=data", Schedule: "0 0 1 1 *" });
  await sandbox.makeDue(id);
  await expect.poll(() => receiver.received.length, { timeout: 120_000 }).toBe(1);
  expect(JSON.parse(receiver.received[0]!.body).text).toMatch(/^\d+ new findings in data$/);
  expect((await api(page, `/scans?stackId=${id}`)).items[0].trigger).toBe("schedule");

  await save("General", { Schedule: "", Labels: "team=data" });
  const before = (await stackNamed(page, "data")).reportScanId;
  await page.getByRole("button", { name: "Scan now" }).click();
  await expect.poll(async () => (await stackNamed(page, "data")).reportScanId).not.toBe(before);
  await visit(page, "/settings/notifications");
  await expect(page.getByRole("row", { name: /new findings in data/ })).toHaveText([/Sent/]);
  expect(receiver.received).toHaveLength(1);

  await save("General", { Labels: "env=production" });
  await save("Code", { "Root module’s folder": "data" });
  await page.getByRole("button", { name: "Scan now" }).click();
  await expect.poll(async () => (await stackNamed(page, "data")).counts.orphaned).toBe(0);
  receiver.stop();
});

test("no page has a serious accessibility violation, in light or dark, and each says when it cannot load", async ({
  admin: page,
}) => {
  test.slow();
  const { id, stackId, scanId, lastCleanScanId, address, account } = await resized(page);
  const selection = new URLSearchParams({ account, stack: stackId, resource: address });
  const stack = ["", "/scans", "/settings"].map((tab) => `/stacks/${stackId}${tab}`);
  const settings = ["", "/sign-on", "/tokens", "/notifications", "/providers", "/retention", "/audit"].map(
    (tab) => `/settings${tab}`,
  );
  const scans = ["/scans", `/scans/${scanId}`, `/scans/compare?from=${lastCleanScanId}&to=${scanId}`];
  const rich = ["/", `/drift?${selection}`, "/findings", `/findings/${id}`];
  for (const path of [
    ...rich,
    "/findings/ignore-rules",
    "/stacks",
    ...stack,
    ...scans,
    "/shares",
    "/changes",
    "/connections",
    "/connections/discover",
    ...settings,
  ]) {
    await visit(page, path);
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    for (const colorScheme of rich.includes(path) ? (["dark", "light"] as const) : (["light"] as const)) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      await expectAccessible(page);
    }
  }

  await visit(page, "/findings/none");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("That finding does not exist");
  await page.route("**/api/query/tree?*", (route) => route.abort());
  await visit(page, "/drift");
  await expect(page.getByRole("main").getByRole("alert")).toContainText("does not answer");
});
