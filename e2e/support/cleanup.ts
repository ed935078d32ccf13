import { afterAll } from "vitest";
import { removeSealedHome, sealedEnvironment } from "../../lib/sandbox/environment";
import { removeTempFolders } from "./folders";

// A server in this process must find its providers on this machine too.
const { TF_CLI_CONFIG_FILE, SUTURE_PROVIDERS_DIR } = sealedEnvironment();
Object.assign(process.env, { TF_CLI_CONFIG_FILE, SUTURE_PROVIDERS_DIR });

// Vitest ends its workers by signal, so exit handlers do not run.
afterAll(() => {
  removeTempFolders();
  removeSealedHome();
});
