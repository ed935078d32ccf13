/** What the two Proxmox providers are given, whether Suture hosts them or Terraform runs them. */
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";
import { type Environment, variablesMatching } from "../../base/environment";
import type { Access, Account, ConfigOf } from "../account";
import type { ProviderRules } from "../provider-rules";
import { clusterRoot, tokenVariables } from "./api";

export const PROXMOX_PROVIDER: ProviderRules = {
  names: ["bpg/proxmox", "telmate/proxmox"],
  harmless: [],
  async configure({ config }) {
    const { endpoint, ca } = config as ConfigOf<"proxmox">;
    const root = clusterRoot(endpoint);
    return {
      // Each provider's schema keeps its own names. Telmate's check asks for privileges to write.
      settings: { endpoint: root, pm_api_url: `${root}/api2/json`, pm_minimum_permission_check: false },
      env: ca ? { SSL_CERT_FILE: certificateFile(ca) } : {},
    };
  },
};

let folder: string | undefined;
const written = new Set<string>();

/** Neither provider takes a certificate as text. The file lasts as long as this process, as a warm provider may. */
function certificateFile(pem: string): string {
  if (!folder) {
    const made = (folder = mkdtempSync(join(tmpdir(), "suture-ca-")));
    onExit(() => rmSync(made, { recursive: true, force: true }));
  }
  const file = join(folder, `${createHash("sha256").update(pem).digest("hex")}.pem`);
  if (!written.has(file)) writeFileSync(file, pem);
  written.add(file);
  return file;
}

export async function terraformEnvironment({ config, secrets }: Account, access: Access): Promise<Environment> {
  const auth = (config as ConfigOf<"proxmox">)[access];
  return auth?.method === "token"
    ? tokenVariables(`${auth.tokenId}=${secrets?.[access]?.token ?? ""}`)
    : variablesMatching(/^(PROXMOX_VE_API_TOKEN|PM_API_TOKEN_(ID|SECRET))$/);
}
