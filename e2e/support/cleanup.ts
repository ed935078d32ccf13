import { afterAll } from "vitest";
import { removeSealedHome } from "../../lib/sandbox/environment";
import { removeTempFolders } from "./folders";

// Vitest ends its workers by signal, so exit handlers do not run.
afterAll(() => {
  removeTempFolders();
  removeSealedHome();
});
