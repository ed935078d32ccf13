import type { Report, ResourceResult } from "../../lib/report/types";
import { startFirstTime } from "../integration/server/processes";
import { tempFolder } from "../support";
import { createAccount, expect, expectAccessible, test, visit } from "./fixtures";

const drifted = (address: string, change: object): ResourceResult => ({
  address,
  type: address.split(".")[0]!,
  status: "drift",
  changes: [{ field: "delay_seconds", declared: 0, state: 0, live: 30, cause: "cloud", ...change }],
});
const ssh = [{ protocol: "tcp", from_port: 22, to_port: 22, cidr_blocks: ["0.0.0.0/0"] }];
const RESOURCES = [
  drifted("aws_security_group.web", { field: "ingress", declared: [], state: [], live: ssh, added: ssh, stray: true }),
  ...Array.from({ length: 53 }, (_, index) => drifted(`aws_sqs_queue.jobs[${index}]`, {})),
];

test("an old estate's first findings are accepted, ignored across pages and rated", async ({ running, visitor }) => {
  const server = await running(startFirstTime(["--data-dir", await tempFolder()]));
  const page = await visitor({ baseURL: server.url });
  const dialog = page.getByRole("dialog");
  const click = (name: string) => page.getByRole("button", { name, exact: true }).click();
  await createAccount(page, server.setupLink, "Admin", "admin@example.com");
  await visit(page, "/settings/tokens");
  await click("New token");
  await page.getByLabel("Name").fill("ci");
  await page.getByLabel("Role", { exact: true }).selectOption("operator");
  await click("Make the token");
  const headers = { authorization: `Bearer ${await page.getByLabel("Token", { exact: true }).inputValue()}` };
  async function push(serial: number, rest: Partial<Report> = {}) {
    const state = { lineage: "first", serial, terraformVersion: "1.9.0" };
    const heading = { formatVersion: 1, stackName: "legacy", mode: "sweep", commits: {}, diagnostics: [] };
    const report = { ...heading, state, startedAt: new Date().toISOString(), resources: RESOURCES, ...rest };
    const { id } = await (await page.request.post("/api/v1/reports", { headers, data: { report } })).json();
    const status = async () => (await (await page.request.get(`/api/v1/scans/${id}`, { headers })).json()).status;
    await expect.poll(status).toBe("succeeded");
    return id;
  }
  await push(40);
  const partial = await push(3, {
    resources: RESOURCES.slice(0, 1),
    scope: { addresses: ["aws_security_group.web"] },
  });

  await test.step("a partial scan says so, and a replaced state warns until it is dismissed", async () => {
    await visit(page, `/scans/${partial}`);
    await expect(page.getByText("This scan read only a part of the stack")).toBeVisible();
    await visit(page, "/stacks");
    await expect(page.getByText("State replaced")).toBeVisible();
    await page.getByRole("link", { name: "legacy" }).click();
    await expect(page.getByText("serial went back from 40 to 3")).toBeVisible();
    await click("Dismiss");
    await expect(page.getByText("serial went back")).toBeHidden();
  });

  await test.step("the stray rule becomes the baseline", async () => {
    await visit(page, "/findings");
    await click("Accept as baseline");
    await expect(dialog.getByText("1 rated critical")).toBeVisible();
    await dialog.getByLabel("Reason").fill("The bastion is going next month");
    await click("Accept all");
    await expect(page.getByRole("heading", { name: "53 findings" })).toBeVisible();
  });

  await test.step("a selection lasts across pages, and an emptied page gives way to the one before", async () => {
    await page
      .getByRole("checkbox", { name: /^Select aws_sqs/ })
      .first()
      .check();
    await click("Next page");
    await expect(page.getByRole("heading", { name: "1 selected, 1 on other pages" })).toBeVisible();
    await page.getByLabel("Select all on this page").check();
    await click("Ignore");
    await dialog.getByLabel("Reason").fill("Slowed on purpose");
    await dialog.getByRole("button", { name: "Ignore" }).click();
    await expect(page.getByRole("heading", { name: "49 findings" })).toBeVisible();
    await expect(page.getByRole("link", { name: /aws_sqs_queue/ })).toHaveCount(49);
  });

  await test.step("a higher severity opens what was ignored", async () => {
    await visit(page, "/settings/severity");
    await click("Add rule");
    await dialog.getByLabel("Resource type").fill("aws_sqs_*");
    await dialog.getByRole("button", { name: "Add rule" }).click();
    await expect(page.getByRole("row", { name: /aws_sqs_\*/ })).toBeVisible();
    await expect(dialog).toBeHidden();
    await expectAccessible(page);
    await visit(page, "/findings?severity=high");
    await expect(page.getByRole("heading", { name: "53 findings" })).toBeVisible();
  });
});
