import { writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { expect as quickExpect, visit } from "../browser/fixtures";

const expect = quickExpect.configure({ timeout: 120_000 });
const WIDTH = 1440;

/** Playwright cannot write WebP, which is a third of a PNG's size, so this asks Chromium itself. */
async function save(page: Page, name: string, height: number) {
  await page.setViewportSize({ width: WIDTH, height });
  await page.mouse.move(0, 0);
  await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
  await expect(page.locator("[data-sonner-toast]")).toHaveCount(0);
  // The editor and the chart are drawn again a moment after a resize.
  await page.waitForTimeout(1000);
  const chromium = await page.context().newCDPSession(page);
  const { data } = await chromium.send("Page.captureScreenshot", { format: "webp", quality: 85 });
  await writeFile(`docs/images/${name}.webp`, data, "base64");
}

/** Follows docs/tutorial.md as the admin of a new sandbox. */
export async function takePictures(page: Page) {
  const press = (name: string) => page.getByRole("button", { name, exact: true }).click();
  await page.setViewportSize({ width: WIDTH, height: 800 });

  await visit(page, "/");
  await save(page, "overview", 800);

  await page.getByRole("link", { name: "Connections", exact: true }).click();
  await expect(page.getByRole("button", { name: "Add backend" })).toBeVisible();
  await save(page, "connections", 780);

  await visit(page, "/drift?status=drift");
  await page.getByRole("treeitem", { name: "instance_type" }).first().click();
  await expect(page.locator(".traced-line")).toBeVisible();
  await save(page, "drift", 960);

  await page.getByRole("link", { name: "Findings", exact: true }).click();
  await page.getByRole("link", { name: /instance_type/ }).click();
  await expect(page.locator(".traced-line")).toBeVisible();
  await save(page, "finding", 960);

  await press("Repair");
  await page.getByRole("radio", { name: "Accept into code" }).check();
  await save(page, "remedies", 560);

  await press("Preview the plan");
  await page.getByLabel("Note for the approver").fill("Checkout needs the larger size");
  await press("Request approval");
  await expect(page.getByRole("button", { name: "Approve", exact: true })).toBeEnabled();
  await expect(page.locator(".monaco-diff-editor")).toContainText("t3.2xlarge");
  await save(page, "approval", 700);
}
