import { readFile } from "node:fs/promises";
import { accountAt } from "../integration/server/accounts";
import { callServerAction, createFirstAdmin } from "../integration/server/http";
import { startFirstTime } from "../integration/server/processes";
import { startMoto, tempFolder } from "../support";
import { expect, expectAccessible, PASSWORD, test, visit } from "./fixtures";

const resource = (provider: string, type: string, attributes: object) => ({
  mode: "managed",
  type,
  name: "old",
  provider: `provider["${provider}"]`,
  instances: [{ attributes }],
});
const STATE = JSON.stringify({
  version: 4,
  serial: 1,
  lineage: "lineage",
  resources: [
    resource("terraform.io/builtin/terraform", "terraform_data", { id: "old" }),
    resource("registry.terraform.io/hashicorp/aws", "aws_cloudwatch_log_group", {
      id: "old",
      name: "old",
      arn: "arn:aws:logs:us-east-1:123456789012:log-group:old",
    }),
  ],
});

test("forms say what is wrong at its field, and dialogs what a change will do", async ({ running, visitor }) => {
  const [moto, folder, server] = await Promise.all([
    running(startMoto()),
    tempFolder({ "app.tfstate": STATE, "data.tfstate": STATE }),
    running(startFirstTime(["--data-dir", await tempFolder()])),
  ]);
  const cookie = await createFirstAdmin(server);
  const act = async (name: string, input: object) => {
    const { result } = await callServerAction(server.url, "runAction", [name, input], { cookie });
    expect(result.error).toBeUndefined();
    return result.value;
  };
  const account = await act("saveAccount", accountAt(moto.url));
  await act("saveBackend", { name: "states", config: { type: "local", folder } });

  const page = await visitor({ baseURL: server.url });
  const dialog = page.getByRole("dialog");
  const click = (name: string, within = page.locator("body")) =>
    within.getByRole("button", { name, exact: true }).click();
  const field = (label: string) => page.getByLabel(label, { exact: true });
  const row = (name: RegExp) => page.getByRole("row", { name });
  const read = async (path: string) => (await page.request.get(`/api/v1${path}`)).json();
  await visit(page, "/sign-in");
  await click("Sign in");
  await expect(field("Email")).toHaveAccessibleDescription("Required");
  await field("Email").fill("admin@example.com");
  await field("Password").fill(PASSWORD);
  await click("Sign in");
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();

  await test.step("a table's errors stand at their row, and a shared field's once", async () => {
    await visit(page, "/connections/discover");
    await click("Discover");
    const names = page.getByLabel(/^Name for/);
    await names.first().fill("app");
    await names.last().fill("");
    await field("Labels").fill("env=prod, payments");
    await click("Add 2 stacks and scan");
    await expect(page.getByRole("main").getByRole("alert")).toHaveText([
      "Give it a name.",
      "Write a label as key=value, such as env=prod.",
    ]);
    await expect(names.last()).toBeFocused();
    await names.last().fill("data");
    await field("Labels").fill("env=prod");
    await page.getByLabel("Account for aws").first().selectOption(account.id);
    await click("Add 2 stacks and scan");
    await expect(page).toHaveURL(/drift/);
  });
  const { id } = (await read("/stacks?q=app")).items[0];

  await test.step("pasted variables are secret until marked plain, and can be forgotten at once", async () => {
    await visit(page, `/stacks/${id}/settings`);
    await field("Other variables").fill('size = "small"\nTF_VAR_partner=planted\nexport STAGE=prod');
    await click("Save", page.locator("form", { has: field("Other variables") }));
    await page.getByRole("switch", { name: "Keep size secret", checked: true }).click();
    await expect(page.getByRole("switch", { checked: false })).toHaveCount(1);
    await expect(field("Other variables")).toHaveValue("");
    await expect.poll(async () => (await read(`/stacks/${id}`)).settings.plainVariables).toEqual(["size"]);
    await click("Forget all");
    await click("Forget", dialog);
    await expect(page.getByRole("switch")).toHaveCount(0);
  });

  await test.step("roles are limited with a picker, and a removed row leaves nothing behind", async () => {
    await visit(page, "/settings");
    await click("Invite");
    await field("Email").fill("second@example.com");
    await click("Another role");
    await field("Role").last().selectOption("approver");
    await field("Only in accounts").last().selectOption({ label: "production (123456789012)" });
    await field("Only stacks labelled").last().fill("prod");
    await click("Make the link");
    await expect(field("Only stacks labelled").last()).toHaveAccessibleDescription(/key=value/);
    await expectAccessible(page);
    await page.getByRole("button", { name: "Remove this role" }).first().click();
    await field("Only stacks labelled").fill("env=prod");
    await click("Make the link");
    await expect(field("Invitation link")).toBeVisible();
    await click("Close");
    await expect(
      row(/second@example.com/)
        .getByRole("cell")
        .nth(1),
    ).toHaveText("Approver · env=prod · production");
  });

  await test.step("an edit that breaks stacks asks first", async () => {
    await visit(page, "/connections");
    await click("Edit", row(/^states/));
    await field("Folder").fill(await tempFolder());
    await click("Save backend");
    await expect(dialog).toContainText("does not hold the state of app and data");
    await field("Folder").fill(folder);
    await click("Save backend");
    await expect(dialog).toBeHidden();
  });

  await test.step("removing an account lists its stacks, whose settings then show it as removed", async () => {
    await click("Remove", row(/^production/));
    await expect(dialog.getByRole("link", { name: "app", exact: true })).toBeVisible();
    await expectAccessible(page);
    await click("Remove account");
    await expect(dialog).toBeHidden();
    await visit(page, `/stacks/${id}/settings`);
    await expect(page.getByLabel("Account for aws").locator(":checked")).toHaveText("production (removed)");
  });

  await test.step("a state backup is downloaded after its stack is gone", async () => {
    const surgery = await act("planSurgery", {
      stackId: id,
      kind: "excise",
      targets: [{ target: "terraform_data.old" }],
    });
    await visit(page, `/surgeries/${surgery.id}`);
    await click("Request approval");
    await click("Approve");
    await expect(page.getByRole("button", { name: "Undo" })).toBeVisible();
    await visit(page, `/stacks/${id}/settings`);
    await click("Remove");
    await expect(dialog).toContainText("1 surgery and 1 state backup");
    await click("Remove stack");
    await expect(page).toHaveURL(/stacks$/);

    await visit(page, `/surgeries/${surgery.id}`);
    const [download] = await Promise.all([page.waitForEvent("download"), click("State backup")]);
    expect(await readFile(await download.path(), "utf8")).toBe(STATE);
  });
});
