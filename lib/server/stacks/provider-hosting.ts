import { openProviderPool } from "../../providers/host/pool";
import { providerInstaller } from "../../providers/install/installer";
import { providersFolder } from "../../stack/local/providers-folder";
import { connectedProviderAccess } from "../../stack/provider-access";
import type { ProviderHosting } from "../../stack/types";
import { providerName } from "../../terraform/provider-source";
import { cacheDir, runtime } from "../runtime";
import { readAllowedProviders } from "../settings/store";

/** The worker's providers, which stay warm and are shared by its stacks. */
export async function providerHosting(
  readSecrets: boolean,
  onProgress?: (text: string) => void,
  alsoAllowed: string[] = [],
): Promise<ProviderHosting> {
  const folder = providersFolder(cacheDir(""));
  const current = runtime();
  const pool = (current.providers ??= openProviderPool({
    cacheDir: folder,
    memoryBudgetMb: current.config.providerMemoryMb,
  }));
  const installer = providerInstaller({
    cacheDir: folder,
    env: process.env,
    allowed: [...(await readAllowedProviders()), ...alsoAllowed],
    schemaOf: pool.schema,
    onProgress({ source, version, receivedBytes, totalBytes, done }) {
      const share = totalBytes ? ` (${Math.floor((100 * receivedBytes) / totalBytes)}%)` : "";
      onProgress?.(done ? "Reading the cloud" : `Downloading ${providerName(source)} ${version}${share}`);
    },
  });
  return { installer, pool, access: connectedProviderAccess, needsAccounts: true, readSecrets };
}
