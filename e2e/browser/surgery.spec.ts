import type { Page } from "@playwright/test";
import { callServerAction } from "../integration/server/http";
import { expect, expectAccessible, expectNoSidewaysScroll, test, visit } from "./fixtures";

const api = async (page: Page, path: string) => (await page.request.get(`/api/v1${path}`)).json();

async function findingLike(page: Page, words: string) {
  const found = async () => (await api(page, `/findings?${new URLSearchParams({ q: words })}`)).items[0];
  await expect.poll(found, { timeout: 120_000 }).toBeDefined();
  return found();
}

async function preview(page: Page, remedy: string) {
  await page.getByRole("button", { name: "Repair", exact: true }).click();
  await page.getByRole("radio", { name: remedy }).check();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Preview the plan" }).click();
}

test("one person requests a revert, a second approves it, and the finding resolves", async ({
  admin,
  invite,
  sandbox,
}) => {
  const finding = await findingLike(admin, "tags.Team growth");
  await visit(admin, `/stacks/${finding.stackId}/settings`);
  await admin.getByLabel("Protected", { exact: true }).check();
  await admin.getByLabel("Protected", { exact: true }).press("Enter");
  await expect(admin.getByText("Saved.")).toBeVisible();
  const [requester, viewer] = [await invite("Surgery requester", "Approver"), await invite("Surgery viewer", "Viewer")];

  await visit(requester, `/findings/${finding.id}`);
  await preview(requester, "Revert the cloud");
  await expect(requester.getByText(/^hashicorp\/aws \d/)).toBeVisible();
  await requester.getByLabel("Note for the approver").fill("Retagged by mistake");
  await requester.getByRole("button", { name: "Request approval" }).click();
  await expect(requester.getByText("someone other than the requester must approve")).toBeVisible();
  await expect(requester.getByRole("button", { name: "Approve", exact: true })).toHaveCount(0);

  const { id, hash } = (await api(admin, "/surgeries")).items[0];
  for (const page of [viewer, requester]) {
    const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join("; ");
    const { result } = await callServerAction(sandbox.url, "runAction", ["approveSurgery", { id, hash }], { cookie });
    expect(result.error.code).toBe("forbidden");
  }

  await visit(viewer, "/connections");
  await expect(viewer.getByText("Only an admin can open this page")).toBeVisible();

  await visit(admin, "/");
  await expect(admin.getByText("A surgery awaits your approval")).toBeVisible();
  await admin.setViewportSize({ width: 375, height: 750 });
  await visit(admin, "/surgeries");
  await expectAccessible(admin);
  await expectNoSidewaysScroll(admin);
  await admin.getByLabel("Select all that are ready").check();
  await expect(admin.getByRole("button", { name: "Approve 1 selected" })).toBeEnabled();
  await admin.getByRole("link", { name: /^Revert tags.Team/ }).click();
  await expect(admin.getByRole("heading", { level: 1, name: /^Revert tags.Team/ })).toBeVisible();
  await expect(admin.getByText("Retagged by mistake")).toBeVisible();
  await expectAccessible(admin);
  await expectNoSidewaysScroll(admin);
  await admin.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(admin.getByRole("list", { name: "Steps" })).toContainText(/Lock the state.*Unlock the state.*confirmed/);
  await expect.poll(async () => (await api(admin, `/findings/${finding.id}`)).state).toBe("resolved");
  await visit(requester, `/findings/${finding.id}`);
  await expect(requester.getByText("The repair is done")).toBeVisible();
});

test("an unmanaged resource is adopted on a branch, after its patch is read in Monaco", async ({ admin: page }) => {
  const [finding, owner] = [await findingLike(page, "example-customer-export"), await findingLike(page, "t3.2xlarge")];
  await visit(page, "/findings?q=example-customer-export");
  await page.getByLabel("Select all on this page").check();
  await page.getByRole("button", { name: "Adopt", exact: true }).click();
  await page.getByLabel("Stack that is to manage it").selectOption(owner.stackId);
  await page.getByRole("button", { name: "Preview the plan" }).click();
  await expect(page.locator(".monaco-diff-editor")).toContainText("aws_s3_bucket.example_customer_export");
  const patch = await page.getByRole("link", { name: "Download the patch" }).getAttribute("href");
  expect(await (await page.request.get(patch!)).text()).toContain("+import {");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Request approval" }).click();
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(page.getByRole("status").filter({ hasText: /Committed \w+ on the branch suture\/adopt/ })).toBeVisible();
  await visit(page, `/findings/${finding.id}`);
  await expect(page.getByRole("status").filter({ hasText: "waiting for a merge" })).toContainText("suture/adopt");
  await expect(page.getByText("pushed a branch, to be merged")).toBeVisible();
  await expect(page.getByText("ran the repair")).toHaveCount(0);
});
