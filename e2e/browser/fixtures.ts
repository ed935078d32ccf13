import { readdirSync } from "node:fs";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { type BrowserContext, type BrowserContextOptions, test as base, expect, type Page } from "@playwright/test";
import { openSqlite } from "../../lib/server/db/client";
import { startFirstTime } from "../integration/server/processes";
import { tempFolder } from "../support/folders";
import { collectFaults } from "./faults";

export { expect };
export const PASSWORD = "a long test password";

export async function createAccount(page: Page, link: string, name: string, email?: string) {
  await page.goto(link);
  await page.getByLabel("Name").fill(name);
  if (email) await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Create account" }).click();
  await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
  await page.waitForLoadState("load");
}

/** True once no colour is on its way to another. The editor follows a change of theme a moment after the page. */
function hasSettled() {
  const theme = document.documentElement.dataset.theme;
  const isDark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const editors = [...document.querySelectorAll(".monaco-editor:is(.vs, .vs-dark)")];
  return (
    editors.every((editor) => editor.classList.contains("vs-dark") === isDark) &&
    !document.getAnimations().some((animation) => animation instanceof CSSTransition)
  );
}

export async function expectAccessible(page: Page) {
  await page.waitForFunction(hasSettled);
  // Legacy mode spares a second page for each look; it leaves out only other origins' frames, and we have none.
  const { violations } = await new AxeBuilder({ page })
    .options({ resultTypes: ["violations"] })
    .setLegacyMode()
    .analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${page.url()} ${id}: ${node.html} ${node.failureSummary}`)),
  ).toEqual([]);
}

export async function expectNoSidewaysScroll(page: Page) {
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBeLessThanOrEqual(0);
}

/** The text of the line that Monaco highlights, found by where it is drawn. */
export async function expectHighlighted(page: Page, text: RegExp) {
  const highlighted = () =>
    page.evaluate(() => {
      const top = document.querySelector(".traced-line")?.getBoundingClientRect().top;
      const line = [...document.querySelectorAll(".view-line")].find(
        (row) => Math.abs(row.getBoundingClientRect().top - top!) < 2,
      );
      return line?.textContent?.replace(/\s+/g, " ") ?? "";
    });
  await expect.poll(highlighted).toMatch(text);
}

type StorageState = Awaited<ReturnType<BrowserContext["storageState"]>>;

interface Sandbox {
  url: string;
  session: StorageState;
  output(): string;
  /** Brings a stack's next scheduled scan forward to the past, in place of waiting for it. */
  makeDue(stackId: string): Promise<void>;
}

async function makeDue(temporary: string, stackId: string) {
  const dataDir = readdirSync(temporary).find((name) => name.startsWith("suture-sandbox-data-"))!;
  const database = await openSqlite(join(temporary, dataDir, "suture.db"));
  const sql = `UPDATE "Stack" SET "nextScanAt" = "createdAt" WHERE "id" = ? AND "nextScanAt" IS NOT NULL`;
  const { rowsAffected } = await database.execute(sql, [stackId]).finally(() => database.close());
  expect(rowsAffected, "the stack has a next scan").toBe(1);
}

interface Fixtures {
  /** Stops a server once the test's pages have closed, since an open page fails loudly without it. */
  running<Server extends { stop(): unknown }>(starting: Promise<Server>): Promise<Server>;
  /** Opens a page in a browser of its own, signed out. */
  visitor(options?: BrowserContextOptions): Promise<Page>;
  /** The sandbox's admin. */
  admin: Page;
  /** Invites someone to the sandbox, and gives their page. */
  invite(name: string, role: "Viewer" | "Operator" | "Approver" | "Admin"): Promise<Page>;
  /** An admin's API token for the sandbox. */
  apiToken: string;
}

export const test = base.extend<Fixtures, { sandbox: Sandbox }>({
  sandbox: [
    async ({ browser }, use) => {
      const TMPDIR = await tempFolder();
      const server = await startFirstTime(["--sandbox"], { TMPDIR });
      const page = await browser.newPage();
      await createAccount(page, server.setupLink, "Admin", "admin@example.com");
      const session = await page.context().storageState();
      await page.close();
      await use({ ...server, session, makeDue: (stackId) => makeDue(TMPDIR, stackId) });
      await server.stop();
    },
    { scope: "worker", timeout: 900_000 },
  ],

  running: async ({ browser: _browser }, use) => {
    const servers: { stop(): unknown }[] = [];
    await use(async (starting) => {
      const server = await starting;
      servers.push(server);
      return server;
    });
    await Promise.all(servers.map((server) => server.stop()));
  },

  // It names `running` so that it is torn down first.
  visitor: async ({ browser, running: _running }, use) => {
    const faults: string[] = [];
    const contexts: BrowserContext[] = [];
    await use(async (options) => {
      const context = await browser.newContext(options);
      contexts.push(context);
      collectFaults(context, faults);
      return context.newPage();
    });
    const beforeClosing = [...faults];
    for (const context of contexts) await context.close();
    expect(beforeClosing).toEqual([]);
  },

  admin: async ({ sandbox, visitor }, use) =>
    use(await visitor({ baseURL: sandbox.url, storageState: sandbox.session })),

  invite: async ({ admin, sandbox, visitor }, use) =>
    use(async (name, role) => {
      await visit(admin, "/settings");
      await admin.getByRole("button", { name: "Invite" }).click();
      await admin.getByLabel("Email").fill(`${name.toLowerCase().replaceAll(" ", "-")}@example.com`);
      await admin.getByLabel("Role", { exact: true }).selectOption({ label: role });
      await admin.getByRole("button", { name: "Make the link" }).click();
      const page = await visitor({ baseURL: sandbox.url });
      await createAccount(page, await admin.getByLabel("Invitation link").inputValue(), name);
      return page;
    }),

  apiToken: async ({ admin }, use, { title }) => {
    await visit(admin, "/settings/tokens");
    await admin.getByRole("button", { name: "New token" }).click();
    await admin.getByLabel("Name").fill(title.slice(0, 30));
    await admin.getByLabel("Role", { exact: true }).selectOption("admin");
    await admin.getByRole("button", { name: "Make the token" }).click();
    await use(await admin.getByLabel("Token", { exact: true }).inputValue());
  },
});

/** Opens a page and waits until React has taken it over, since a click before that does nothing. */
export async function visit(page: Page, path: string) {
  await page.goto(path);
  await page.waitForFunction(() => {
    const heading = document.querySelector("main h1, main [role=alert]");
    return heading !== null && Object.keys(heading).some((key) => key.startsWith("__reactFiber"));
  });
}
