import { openProviderPool } from "../../providers/host/pool";
import { providerInstaller } from "../../providers/install/installer";
import type { InstallerOptions } from "../../providers/install/types";
import { ambientProviderAccess } from "../provider-access";
import type { ProviderHosting } from "../types";
import type { LocalOptions } from "./code";
import { providersFolder } from "./providers-folder";

/** Providers that run with the caller's own credentials. Close the pool after use. */
export function localProviderHosting(
  { allowedProviders, readSecrets = false }: LocalOptions,
  onProgress?: InstallerOptions["onProgress"],
): ProviderHosting {
  const cacheDir = providersFolder();
  const pool = openProviderPool({ cacheDir });
  const installer = providerInstaller({
    cacheDir,
    env: process.env,
    allowed: allowedProviders,
    schemaOf: pool.schema,
    onProgress,
  });
  return { installer, pool, access: ambientProviderAccess(), readSecrets };
}
