import { jsonOf, request } from "../../../base/http";
import type { JsonObject } from "../../../base/json";
import { at, text } from "../../../drift/attributes";
import type { Access, Account, ConfigOf } from "../../account";
import { keyVariables, stsClientOf } from "../../aws/provider";
import type { ManagedCluster } from "../account";
import type { ManagedService } from "./service";

/** A cluster takes a token for 15 minutes from its signing, whatever the URL says. Clocks may differ a little. */
const TOKEN_LIFE_MS = 14 * 60_000;

export const EKS: ManagedService<Extract<ManagedCluster, { service: "eks" }>> = {
  async address(host, { region, name }) {
    const { signer, sts } = await signerOf(host, "read", region);
    const { endpoint = process.env.AWS_ENDPOINT_URL, fips } = host.config as ConfigOf<"aws">;
    const prefix = fips && !region.startsWith("us-gov-") ? "fips.eks." : "eks.";
    const url = new URL(`/clusters/${name}`, endpoint || `https://${sts.host.replace(/^sts\./, prefix)}`);
    const { headers } = await signer.sign(requestTo(url), { signingService: "eks" });
    const reply = await request(url, { headers, redirects: 0 });
    const { cluster } = jsonOf<JsonObject>(reply, `find the EKS cluster ${name} in ${region} (eks:DescribeCluster)`);
    const ca = Buffer.from(text(at(cluster, "certificateAuthority.data")), "base64").toString();
    return { server: text(at(cluster, "endpoint")), ca: ca || undefined };
  },

  /** A presigned call of GetCallerIdentity, which the cluster makes to learn who signed it. */
  async token(host, { region, name }, access) {
    const { signer, sts, expiresAt } = await signerOf(host, access, region);
    const unsigned = requestTo(sts, { "x-k8s-aws-id": name }, { Action: "GetCallerIdentity", Version: "2011-06-15" });
    const { query } = await signer.presign(unsigned, { expiresIn: 60 });
    const url = `${sts.origin}/?${new URLSearchParams(query as Record<string, string>)}`;
    return {
      token: `k8s-aws-v1.${Buffer.from(url).toString("base64url")}`,
      expiresAt: new Date(Math.min(Date.now() + TOKEN_LIFE_MS, expiresAt?.getTime() ?? Infinity)),
    };
  },
};

interface Unsigned {
  method: string;
  protocol: string;
  hostname: string;
  path: string;
  query: Record<string, string>;
  headers: Record<string, string>;
}

/** The SDK's signer, which its client's type shows less of. */
interface Signer {
  sign(request: Unsigned, options: { signingService: string }): Promise<Unsigned>;
  presign(request: Unsigned, options: { expiresIn: number }): Promise<Unsigned>;
}

function requestTo({ protocol, hostname, host, pathname }: URL, headers = {}, query = {}): Unsigned {
  return { method: "GET", protocol, hostname, path: pathname, query, headers: { host, ...headers } };
}

async function signerOf(host: Account, access: Access, region: string) {
  const client = await stsClientOf(host, access, region);
  const { expiresAt } = await keyVariables(() => client.config.credentials());
  // The cluster calls only AWS's own hosts, so an account's endpoint has no place in a token.
  const { url } = client.config.endpointProvider({ Region: region, UseFIPS: false, UseDualStack: false });
  return { signer: (await client.config.signer()) as unknown as Signer, sts: new URL(url.href), expiresAt };
}
