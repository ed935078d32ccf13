/** What the two Proxmox providers are given, whether Suture hosts them or Terraform runs them. */
import { type Environment, variablesMatching } from "../../base/environment";
import type { Access, Account, ConfigOf } from "../account";
import { certificateFile } from "../certificate-file";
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

export async function terraformEnvironment({ config, secrets }: Account, access: Access): Promise<Environment> {
  const auth = (config as ConfigOf<"proxmox">)[access];
  return auth?.method === "token"
    ? tokenVariables(`${auth.tokenId}=${secrets?.[access]?.token ?? ""}`)
    : variablesMatching(/^(PROXMOX_VE_API_TOKEN|PM_API_TOKEN_(ID|SECRET))$/);
}
