import { availableParallelism, totalmem } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { LongestFirst } from "./e2e/support/sequencer.js";

// No SDK or tool may look beyond loopback, whatever the developer's shell holds.
const env = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  CHECKPOINT_DISABLE: "1",
};

// An integration file waits about half its time, on a provider's timers or a lease. Terraform, the AWS provider and
// moto together can take 3 GB.
const integrationWorkers = Math.max(2, Math.min(availableParallelism() * 2, Math.floor(totalmem() / 3e9), 8));

// These replace the timers and proxy settings that HTTP clients keep, or set the date back by months.
const ISOLATED = "e2e/integration/{network,compatibility}/*.test.ts";

const integration = (name, files) => ({
  extends: true,
  test: {
    name,
    env,
    ...files,
    globalSetup: ["e2e/support/shared-postgres.ts", "e2e/support/shared-motos.ts"],
    setupFiles: ["e2e/support/cleanup.ts"],
    execArgv: ["--max-semi-space-size=64"],
    maxWorkers: integrationWorkers,
    testTimeout: 600_000,
    hookTimeout: 900_000,
    expect: { poll: { timeout: 120_000 } },
    sequence: { groupOrder: 1 },
  },
});

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          env,
          include: ["{lib,app,components}/**/*.test.ts"],
          // Loading lib again for each file would take half of the run.
          isolate: false,
          maxWorkers: availableParallelism(),
          unstubEnvs: true,
          restoreMocks: true,
          testTimeout: 30_000,
        },
      },
      // Loading the server again for each file would take a sixth of the run. e2e/support/cleanup.ts resets a worker.
      integration("integration", { include: ["e2e/integration/**/*.test.ts"], exclude: [ISOLATED], isolate: false }),
      integration("integration-isolated", { include: [ISOLATED] }),
    ],
  },
});
