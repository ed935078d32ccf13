import { UserError } from "../../base/user-error";
import type { Access, Account, ConfigOf } from "../account";
import { renewing } from "../tokens";
import type { BlockConnection } from "./block";
import type { ClusterConnection } from "./connection";
import { managedAddress, managedToken } from "./managed";

/** Rejects with a `UserError` that says what is missing. */
export async function signIn(account: Account, access: Access): Promise<ClusterConnection> {
  const { endpoint, ca, managed, [access]: auth } = account.config as ConfigOf<"kubernetes">;
  const { token, kubeconfig } = account.secrets?.[access] ?? {};
  if (auth?.method === "ambient") {
    if (account.local) return (await import("./local")).localConnection(account.local as BlockConnection);
    throw new UserError("A cluster is reached here by a kubeconfig, a token or its cloud account. Choose one.");
  }
  if (auth?.method === "kubeconfig") {
    if (!kubeconfig) throw new UserError("Paste the kubeconfig.");
    const { connectionOf, parseKubeconfig } = await import("./kubeconfig");
    const found = connectionOf(parseKubeconfig([{ text: kubeconfig, name: "This" }]), { context: auth.context });
    return { ...found, ...(endpoint && { server: endpoint, proxy: undefined }), ...(ca && { ca, isInsecure: false }) };
  }
  const found = managed && !(endpoint && ca) ? await managedAddress(account, managed) : undefined;
  const address = { server: endpoint ?? found!.server, ca: ca ?? found?.ca };
  if (auth?.method === "cloud") {
    const principal = `the cloud account ${managed!.account}`;
    return { ...address, principal, credentials: renewing(() => managedToken(account, managed!, access)) };
  }
  if (!token) throw new UserError("Enter the token.");
  return { ...address, credentials: async () => ({ token }) };
}
