/** The cloud accounts through which EKS, GKE and AKS clusters sign in. */
import { isUserError } from "../../base/user-error";
import { type Access, type Account, type Cloud, testConnection } from "../../clouds";
import { CLOUD_OF_SERVICE } from "../../clouds/kubernetes/account";
import type { Account as AccountRow } from "../db/client";
import { db } from "../runtime";
import { accountOf } from "./stored";

function hostNamedBy({ config }: Account): { cloud: Cloud; cloudId: string } | undefined {
  const managed = config.cloud === "kubernetes" ? config.managed : undefined;
  return managed && { cloud: CLOUD_OF_SERVICE[managed.service], cloudId: managed.account };
}

/** The host is looked up at each sign-in, so a change to it, or its removal, holds from the next token on. */
export function withHost(account: Account): Account {
  const wanted = hostNamedBy(account);
  return wanted ? { ...account, host: (access) => findHost(wanted.cloud, wanted.cloudId, access) } : account;
}

async function findHost(cloud: Cloud, cloudId: string, access: Access): Promise<Account | undefined> {
  const rows = await db().account.findMany({ where: { cloud }, orderBy: { createdAt: "asc" } });
  const found = rows.filter((row) => row.cloudId === cloudId).map(accountOf);
  // An imported account has no id until its first use.
  for (const account of found.length > 0 ? [] : rows.filter((row) => row.cloudId === null).map(accountOf)) {
    const identity = await testConnection(account).catch((error: unknown) => {
      if (!isUserError(error)) throw error;
    });
    if (identity?.account === cloudId) found.push(account);
  }
  return found.find(({ config }) => config[access]) ?? found[0];
}

/** The names of the clusters that nothing would reach without this account. */
export async function clustersHostedBy({ id, cloud, cloudId }: AccountRow): Promise<string[]> {
  if (cloudId === null || (await db().account.count({ where: { cloud, cloudId, id: { not: id } } })) > 0) return [];
  const clusters = await db().account.findMany({ where: { cloud: "kubernetes" }, orderBy: { name: "asc" } });
  return clusters
    .filter(({ config }) => {
      const host = hostNamedBy(accountOf({ config, sealed: null }));
      return host?.cloud === cloud && host.cloudId === cloudId;
    })
    .map(({ name }) => name);
}
