import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

// No SDK or tool may look beyond loopback, whatever the developer's shell holds.
const env = {
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  CHECKPOINT_DISABLE: "1",
};

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    maxWorkers: 2,
    projects: [
      {
        extends: true,
        test: { name: "unit", env, include: ["{lib,app,components}/**/*.test.ts"], testTimeout: 30_000 },
      },
      {
        extends: true,
        test: {
          name: "integration",
          env,
          include: ["e2e/integration/**/*.test.ts"],
          setupFiles: ["e2e/support/cleanup.ts"],
          testTimeout: 300_000,
          hookTimeout: 600_000,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
