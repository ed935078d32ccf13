import { defineConfig } from "@playwright/test";
import { chromiumLaunchOptions } from "./support/chromium";

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

export default defineConfig({
  testDir: "browser",
  testMatch: "*.spec.ts",
  outputDir: "../test-results",
  // The journeys share one sandbox, which takes a minute to build.
  workers: 1,
  // Generous, since the integration tests run at the same time.
  timeout: 300_000,
  expect: { timeout: 90_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    launchOptions: chromiumLaunchOptions(),
    viewport: { width: 1440, height: 900 },
    // Drawing spinners without a graphics card takes a good part of the processor.
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    actionTimeout: 90_000,
  },
});
