/** A cluster that a cloud runs. Its address and tokens come from that cloud's account, and no program is run. */
import { UserError } from "../../../base/user-error";
import type { Access, Account } from "../../account";
import type { ManagedCluster } from "../account";
import type { ClusterAddress, ClusterCredentials } from "../connection";
import { AKS } from "./aks";
import { EKS } from "./eks";
import { GKE } from "./gke";
import type { ManagedService } from "./service";

const SERVICES: Record<ManagedCluster["service"], ManagedService<ManagedCluster>> = { eks: EKS, gke: GKE, aks: AKS };

export async function managedAddress(account: Account, cluster: ManagedCluster): Promise<ClusterAddress> {
  const address = await SERVICES[cluster.service].address(await hostOf(account, cluster, "read"), cluster);
  if (address.server) return address;
  throw new UserError(`The cluster ${cluster.name} has no address yet. Try again when it is running.`, "unavailable");
}

export async function managedToken(
  account: Account,
  cluster: ManagedCluster,
  access: Access,
): Promise<ClusterCredentials> {
  return SERVICES[cluster.service].token(await hostOf(account, cluster, access), cluster, access);
}

async function hostOf(account: Account, cluster: ManagedCluster, access: Access): Promise<Account> {
  const host = await account.host?.(access);
  const subject = `The cluster ${cluster.name} is reached through the cloud account ${cluster.account}`;
  if (!host) throw new UserError(`${subject}, which is not among the connections. Add it.`, "unavailable");
  if (!host.config[access]) throw new UserError(`${subject}, which has no write credentials. Add them.`, "forbidden");
  return host;
}
