import { change, drifted, inSync, reportOf, SOURCE, strayRules } from "../integration/server/reports";
import { startFirstTime } from "../integration/server/processes";
import { tempFolder } from "../support";
import { createAccount, expect, expectAccessible, expectNoSidewaysScroll, test, visit } from "./fixtures";

const queues = Array.from({ length: 250 }, (_, index) => inSync(`aws_sqs_queue.q${String(index).padStart(3, "0")}`));
const actor = { name: "console-user", event: "ModifyInstanceAttribute", eventId: "1", time: "2026-01-05T10:00:00Z" };
const report = reportOf([strayRules([22]), drifted("aws_instance.web", change("ami", { actor })), ...queues]);

// A pushed report needs no sandbox.
test("someone in Tokyo filters, follows links, shares a long report and reads the logs on a phone", async ({
  running,
  visitor,
}) => {
  const server = await running(startFirstTime([], { SUTURE_DATA_DIR: await tempFolder() }));
  const page = await visitor({ baseURL: server.url, timezoneId: "Asia/Tokyo" });
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const row = (name: RegExp) => page.getByRole("treeitem", { name });
  await createAccount(page, server.setupLink, "Admin", "admin@example.com");
  await visit(page, "/settings/tokens");
  await button("New token").click();
  await page.getByLabel("Name").fill("CI");
  await page.getByLabel("Role", { exact: true }).selectOption("admin");
  await button("Make the token").click();
  const headers = { authorization: `Bearer ${await page.getByLabel("Token", { exact: true }).inputValue()}` };
  const data = { report, evidence: { files: { "main.tf": SOURCE }, diffs: [] } };
  const scan = await (await page.request.post("/api/v1/reports", { headers, data })).json();
  await expect.poll(async () => (await (await page.request.get("/api/v1/findings")).json()).total).toBe(2);

  await test.step("Back undoes a filter, and a finding leads back to its list", async () => {
    await visit(page, "/drift");
    await button("Severity").click();
    await page.getByRole("option", { name: "Critical" }).click();
    await expect(row(/ingress Critical/)).toBeVisible();
    await expect(row(/aws_instance\.web/)).toHaveCount(0);
    await page.goBack();
    await expect(row(/aws_instance\.web/)).toBeVisible();

    await visit(page, "/findings?severity=medium");
    await page.getByRole("link", { name: /aws_instance\.web/ }).click();
    await expect(page.getByText("2026-01-05 19:00 GMT+9")).toBeVisible();
    await button("Ignore").click();
    await page.getByLabel("Reason").fill("Planned");
    await page.getByRole("dialog").getByRole("button", { name: "Ignore" }).click();
    await expect(page.getByRole("dialog")).toBeHidden();
    await page.getByRole("main").getByRole("link", { name: "Findings", exact: true }).click();
    await expect(page).toHaveURL(/\/findings\?severity=medium$/);
  });

  await test.step("a link scrolls to its row, past the first pages", async () => {
    await visit(page, "/drift");
    await expect(row(/ami Ignored/)).toBeVisible();
    const link = { inAccount: queues[0]!.account!, inStack: scan.stackId, resource: "aws_sqs_queue.q230" };
    await visit(page, `/drift?${new URLSearchParams(link)}`);
    await expect(row(/q230/)).toBeInViewport();
  });

  await test.step("a link is made on the terms chosen, and is paged", async () => {
    await visit(page, `/scans/${scan.id}`);
    await button("Share").click();
    await page.getByLabel("Only for people signed in").check();
    await button("Create link").click();
    const link = await page.getByLabel("Link", { exact: true }).inputValue();
    const guest = await visitor();
    await guest.goto(link);
    await expect(guest).toHaveURL(/\/sign-in/);
    await visit(page, link);
    await expect(page.getByText("1 open finding, 1 ignored")).toBeVisible();
    expect(await page.content()).not.toContain("q249");
    await button("Next page").click();
    await expect(page.getByRole("navigation", { name: "Pages" })).toContainText("201–252 of 252");
    await expect(row(/q200/)).toBeVisible();
  });

  await test.step("the change report, the scans and the audit log fit a phone", async () => {
    await page.setViewportSize({ width: 375, height: 740 });
    for (const [path, text] of [
      ["/changes?from=2020-01-01", "By Admin: Planned"],
      ["/scans", "Finished"],
      ["/settings/audit?q=planned", "aws_instance.web"],
    ] as const) {
      await visit(page, path);
      await expect(page.getByText(text).last()).toBeVisible();
      expect(await page.locator("table").evaluate((table) => table.scrollWidth)).toBeLessThan(375);
      await expectNoSidewaysScroll(page);
      await expectAccessible(page);
    }
    await page.getByRole("link", { name: "aws_instance.web" }).click();
    await expect(page.getByRole("heading", { name: /aws_instance\.web ami/ })).toBeVisible();
    await visit(page, "/changes?from=2026-07-01&to=2026-09-30");
    await expect(page.getByRole("link", { name: "Export CSV" })).toHaveAttribute("href", /from=2026-06-30T15%3A00/);
  });
});
