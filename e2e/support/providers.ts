import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { InstalledProvider } from "../../lib/providers/types";
import { sealedEnvironment } from "../../lib/sandbox/environment";
import { findOlderProvider, findProvider, type Provider } from "../../lib/sandbox/tools";

/** Where the tests keep what they have read of the providers. Reading AWS's schema again would take seconds. */
export const providersCache = () => sealedEnvironment().SUTURE_PROVIDERS_DIR!;

/** One of the rig's providers, as the installer would hand it over. `aws5` is the older AWS provider. */
export function rigProvider(which: Provider | "aws5"): InstalledProvider {
  const name = which === "aws5" ? "aws" : which;
  const folder = which === "aws5" ? findOlderProvider("aws") : findProvider(name);
  if (!folder) throw new Error(`The rig lacks the provider ${which}. \`npm test\` installs it.`);
  const file = readdirSync(folder, { recursive: true, encoding: "utf8" }).find((path) =>
    path.includes("terraform-provider-"),
  )!;
  const version = file.split("/")[0]!;
  return {
    source: `registry.terraform.io/hashicorp/${name}`,
    version,
    binary: join(folder, file),
    hash: `${name}-${version}`,
  };
}
