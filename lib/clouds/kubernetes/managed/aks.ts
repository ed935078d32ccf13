import { at, text } from "../../../drift/attributes";
import { MANAGEMENT } from "../../azure/arm";
import { azureClient } from "../../azure/client";
import { signInOf } from "../../azure/sign-in";
import { authorityOf, type AzureConfig } from "../../azure/tokens";
import { path } from "../../rest";
import { createTransport } from "../../transport";
import type { ManagedCluster } from "../account";
import type { ManagedService } from "./service";

/** The application that stands for every AKS cluster's API server, in every Azure cloud. */
const SCOPE = "6dae42f8-4368-4678-94ff-3960e28e3630/.default";

export const AKS: ManagedService<Extract<ManagedCluster, { service: "aks" }>> = {
  /** Azure tells a cluster's certificate authority only in a kubeconfig. Its user is not used. */
  async address(host, { account, resourceGroup, name }) {
    const cluster = path`subscriptions/${account}/resourceGroups/${resourceGroup}/providers/Microsoft.ContainerService/managedClusters/${name}`;
    const reply = await azureClient(host, "read", createTransport({})).rest.send({
      service: MANAGEMENT,
      method: "POST",
      path: `${cluster}/listClusterUserCredential?api-version=2024-09-01`,
      isRead: true,
    });
    const { parseKubeconfig } = await import("../kubeconfig");
    const given = Buffer.from(text(at(reply, "kubeconfigs.value")), "base64").toString();
    const [first] = parseKubeconfig([{ text: given, name: "Azure's kubeconfig" }]).clusters.values();
    const ca = Buffer.from(text(first?.value["certificate-authority-data"]), "base64").toString();
    return { server: text(first?.value.server), ca: ca || undefined };
  },
  async token(host, _cluster, access) {
    const { login } = await authorityOf(host.config as AzureConfig);
    return (await signInOf(host, access)).token({ login, scope: SCOPE });
  },
};
