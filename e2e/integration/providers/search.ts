/** A full search for unmanaged resources, in this process, with the rig's AWS provider. */
import { openSession } from "../../../lib/clouds";
import { openProviderPool } from "../../../lib/providers/host/pool";
import { type InventoryRequest, scanInventory } from "../../../lib/scan/unmanaged/inventory";
import { ambientProviderAccess } from "../../../lib/stack/provider-access";
import type { Moto } from "../../support";
import { providersCache, rigProvider } from "../../support/providers";

export async function searchAccount(moto: Moto, request: Partial<InventoryRequest> = {}, silenceMs?: number) {
  const session = openSession({
    config: {
      cloud: "aws",
      regions: ["us-east-1"],
      endpoint: moto.url,
      read: { method: "keys", accessKeyId: "sandbox" },
    },
    secrets: { read: { secretAccessKey: "sandbox" } },
  });
  const pool = openProviderPool({ cacheDir: providersCache() });
  // The environment's proxy is moto, so a host that ignores the endpoint ends there too.
  const access = ambientProviderAccess(moto.env);
  const hosting = { pool, access, installer: { install: async () => rigProvider("aws") }, readSecrets: false };
  const nothing = { name: "account", owned: [], unreadStates: [], locations: [], notBefore: Date.now() };
  try {
    return await scanInventory({ ...nothing, session, providers: { hosting, silenceMs }, ...request });
  } finally {
    session.close();
    await pool.close();
  }
}
