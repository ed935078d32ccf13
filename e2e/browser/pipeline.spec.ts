import { readFile } from "node:fs/promises";
import { strFromU8, unzipSync } from "fflate";
import { expect, expectAccessible, expectHighlighted, expectNoSidewaysScroll, test, visit } from "./fixtures";

test("a repository's pipeline finding is read at its line, shared, ignored, and answered with a new pipeline", async ({
  admin,
  visitor,
}) => {
  await visit(admin, "/repositories");
  await admin.getByRole("link", { name: /open findings/ }).click();
  await expect(admin.getByRole("row", { name: /Last wrote the state/ }).first()).toBeVisible();
  await expect(admin.getByText("need a GitHub token")).toBeVisible();
  await expectAccessible(admin);
  const tab = admin.url();

  await admin.getByRole("link", { name: /apply-without-plan/ }).click();
  await expectHighlighted(admin, /terraform apply -auto-approve/);
  await expect(admin.getByTestId("commit")).toContainText("Apply production from CI");
  await expect(admin.getByText("How to fix it")).toBeVisible();
  await expectAccessible(admin);
  await admin.getByRole("button", { name: "Share" }).click();
  await admin.getByRole("button", { name: "Create link" }).click();
  const stranger = await visitor();
  await stranger.goto(await admin.getByLabel("Link", { exact: true }).inputValue());
  await expect(stranger.getByText("How to fix it")).toBeVisible();
  await expectHighlighted(stranger, /terraform apply -auto-approve/);
  await admin.keyboard.press("Escape");

  await admin.getByRole("button", { name: "Ignore" }).click();
  await admin.getByLabel("Reason").fill("The new pipeline is in review");
  await admin.getByRole("dialog").getByRole("button", { name: "Ignore" }).click();
  await expect(admin.getByText("Ignored by Admin")).toBeVisible();

  await visit(admin, tab);
  await expect(admin.getByRole("link", { name: /policy-skipped/ })).toBeVisible();
  await expect(admin.getByRole("link", { name: /apply-without-plan/ })).toHaveCount(0);
  await admin.getByRole("button", { name: "Write a pipeline" }).click();
  await admin.getByLabel("Where CI gets Suture").fill("tools/suture.tgz");
  await admin.getByRole("button", { name: "Write the files" }).click();
  const [download] = await Promise.all([
    admin.waitForEvent("download"),
    admin.getByRole("button", { name: "Download all" }).click(),
  ]);
  const files = unzipSync(await readFile(await download.path()));
  expect(strFromU8(files[".github/workflows/terraform.yml"]!)).toContain("apply-envs-production:");
  expect(strFromU8(files[".github/workflows/drift.yml"]!)).toContain("review-envs-production:");
  await expect(admin.getByText("Remove .github/workflows/production.yml")).toBeVisible();

  await admin.keyboard.press("Escape");
  await admin.setViewportSize({ width: 390, height: 800 });
  await expectNoSidewaysScroll(admin);
});
