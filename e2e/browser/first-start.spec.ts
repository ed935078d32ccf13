import { BUCKET, driftedEstate, PLANTED } from "../integration/server/estate";
import { startFirstTime } from "../integration/server/processes";
import { startMoto, startSilentServer, tempFolder } from "../support";
import { createAccount, expect, expectAccessible, expectHighlighted, PASSWORD, test, visit } from "./fixtures";

test("from first start to the highlighted line", async ({ running, visitor }) => {
  test.slow();
  const [moto, silent] = await Promise.all([running(startMoto()), running(startSilentServer())]);
  const [estate, server] = await Promise.all([
    driftedEstate(moto),
    running(startFirstTime(["--data-dir", await tempFolder()])),
  ]);
  const page = await visitor({ baseURL: server.url });
  const dialog = page.getByRole("dialog");
  const click = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const fill = async (fields: Record<string, string>) => {
    for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
  };
  const keys = { "Access key id": "test", "Secret access key": "test", Endpoint: moto.url };

  await test.step("make the first admin", async () => {
    await page.goto("/drift");
    await expect(page.getByRole("heading", { name: "Make the first admin" })).toBeVisible();
    await createAccount(page, server.setupLink, "Admin", "admin@example.com");
    await expect(page.getByText("No stacks yet")).toBeVisible();
    await visit(page, "/connections");
  });

  await test.step("connect an account, a backend and a repository", async () => {
    await click("Add account");
    await dialog.getByLabel("Read with").selectOption("keys");
    await fill({ Name: "production", Regions: "east", ...keys });
    await click("Test connection");
    await expect(dialog.getByLabel("Regions")).toHaveAccessibleDescription("Enter a region such as eu-west-1.");
    await fill({ Regions: "us-east-1", Endpoint: silent.url });
    await click("Test connection");
    await expect.poll(silent.waiting).toBe(1);
    await expect(page.getByRole("button", { name: "Save account" })).toBeEnabled();
    await click("Cancel test");
    await expect.poll(silent.waiting).toBe(0);
    await expect(dialog.getByRole("alert")).toHaveCount(0);
    await fill({ Endpoint: moto.url });
    await click("Test connection");
    await expect(dialog.getByText("Reached 123456789012")).toBeVisible();
    await dialog.getByText("The IAM policies for full scans").click();
    await expect(dialog.getByText("NoObjectsButStates")).toBeVisible();
    await dialog.getByText("The least IAM policy for quick scans").click();
    await expect(dialog.getByText("ec2:DescribeInstances")).toBeVisible();
    await expectAccessible(page);
    await click("Save account");

    await click("Add backend");
    await dialog.getByLabel("Credentials").selectOption("keys");
    await fill({ Name: "states", Bucket: "mistyped", Region: "us-east-1", ...keys });
    await click("Test connection");
    await expect(dialog.getByRole("alert")).toContainText("mistyped");
    await fill({ Bucket: BUCKET });
    await click("Save backend");

    await click("Add repository");
    await dialog.getByLabel("Reach it by").selectOption("local");
    await fill({ Name: "infrastructure", Folder: estate.repository.path });
    await click("Save repository");
    await expect(dialog).toBeHidden();
  });

  await test.step("discover the stack and scan it", async () => {
    await page.getByRole("link", { name: "Discover stacks" }).click();
    await click("Discover");
    await expect(page.getByLabel(/^Root module for/)).toHaveValue("envs/prod");
    await expect(page.getByLabel("Account for aws")).toContainText("production (automatic)");
    await expectAccessible(page);
    await click("Add 1 stack and scan");
    await page.getByRole("treeitem", { name: "instance_type" }).click();
  });

  await test.step("see the three values, the line and its commit", async () => {
    await expect(page.getByTestId("value-code")).toContainText("t3.medium");
    await expect(page.getByTestId("value-state")).toContainText("t3.medium");
    await expect(page.getByTestId("value-live")).toContainText("t3.large");
    await expect(page.getByTestId("source-location")).toHaveText("envs/prod/terraform.tfvars:2");
    await expectHighlighted(page, /size = "t3.medium"/);
    await expect(page.getByTestId("commit")).toContainText(
      `Give the web server more memoryLine last changed in ${estate.commit.slice(0, 7)}`,
    );
    await click("Commit diff");
    await expect(page.locator(".monaco-diff-editor")).toContainText("t3.small");
    expect(await page.content()).not.toContain(PLANTED);

    await click("File");
    await page.getByRole("list", { name: "Where the value comes from" }).getByRole("button").first().click();
    await expectHighlighted(page, /instance_type = var.size/);
  });

  await test.step("the address brings the selection back after signing in again", async () => {
    const address = page.url();
    await page.getByRole("button", { name: "Admin" }).click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    await visit(page, address);
    await expectAccessible(page);
    await page.getByLabel("Email").fill("admin@example.com");
    await page.getByLabel("Password").fill(PASSWORD);
    await click("Sign in");
    await expect(page.getByTestId("source-location")).toHaveText("modules/web/main.tf:5");
  });

  await test.step("a revert says before its approval that the account only scans", async () => {
    const address = page.url();
    await click("Repair");
    await click("Preview the plan");
    await expect(page.getByText("The account production has no write credentials")).toBeVisible();
    await visit(page, address);
  });

  await test.step("a scan that fails looks failed", async () => {
    await moto.reset();
    await click("Scan all");
    await expect(page.getByRole("treeitem", { name: /envs\/prod.*Scan failed/ })).toBeVisible();
    await expect(page.getByText("The latest scan failed")).toBeVisible();
  });
});
