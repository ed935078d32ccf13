/** Runs around each integration file, so that the next one in the same process finds nothing of it. */
import { afterAll, vi } from "vitest";
import { removeSealedHome, sealedEnvironment } from "../../lib/sandbox/environment";
import { removeTempFolders } from "./folders";

const variablesBefore = { ...process.env };

// A server in this process must find its providers on this machine too.
const { TF_CLI_CONFIG_FILE, SUTURE_PROVIDERS_DIR } = sealedEnvironment();
Object.assign(process.env, { TF_CLI_CONFIG_FILE, SUTURE_PROVIDERS_DIR });

// Vitest ends its workers by signal, so exit handlers do not run.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in variablesBefore)) delete process.env[name];
  Object.assign(process.env, variablesBefore);
  removeTempFolders();
  removeSealedHome();
});
