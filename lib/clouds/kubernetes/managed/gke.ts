import { at, text } from "../../../drift/attributes";
import { googleVendor } from "../../gcp/api";
import { path, RestClient } from "../../rest";
import { createTransport } from "../../transport";
import type { ManagedCluster } from "../account";
import type { ManagedService } from "./service";

const SERVICE = "container";

export const GKE: ManagedService<Extract<ManagedCluster, { service: "gke" }>> = {
  async address(host, { account, location, name }) {
    const cluster = await new RestClient(googleVendor(host, "read", [SERVICE]), createTransport({})).send({
      service: SERVICE,
      method: "GET",
      path: path`v1/projects/${account}/locations/${location}/clusters/${name}`,
    });
    const { endpoint, controlPlaneEndpointsConfig: endpoints } = cluster;
    // The name has a public certificate, and the cluster's own authority signs only for its IP addresses.
    const isName = text(endpoint) === text(at(endpoints, "dnsEndpointConfig.endpoint"));
    const ca = Buffer.from(text(at(cluster, "masterAuth.clusterCaCertificate")), "base64").toString();
    return { server: text(endpoint), ca: (!isName && ca) || undefined };
  },
  token: async (host, _cluster, access) => (await googleVendor(host, access).credentials()).token(),
};
