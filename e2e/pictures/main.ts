/** Takes the manual's pictures from a real sandbox. */
import { chromium } from "@playwright/test";
import { createAccount } from "../browser/fixtures";
import { startFirstTime } from "../integration/server/processes";
import { chromiumLaunchOptions } from "../support/chromium";
import { takePictures } from "./take-pictures";

const browser = await chromium.launch(chromiumLaunchOptions());
const server = await startFirstTime(["--sandbox"]);
try {
  const page = await browser.newPage({ baseURL: server.url, colorScheme: "light", reducedMotion: "reduce" });
  page.setDefaultTimeout(120_000);
  await createAccount(page, server.setupLink, "Admin", "admin@example.com");
  await takePictures(page);
} finally {
  await browser.close();
  await server.stop();
}
