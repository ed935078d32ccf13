import type { Access, Account } from "../../account";
import type { ClusterAddress, ClusterCredentials } from "../connection";

/** `host` is the cloud's account. */
export interface ManagedService<Cluster> {
  address(host: Account, cluster: Cluster): Promise<ClusterAddress>;
  token(host: Account, cluster: Cluster, access: Access): Promise<ClusterCredentials>;
}
