/** The stand-in's sign-in: the client credentials grant of Microsoft Entra ID. */
import { randomUUID, verify, X509Certificate } from "node:crypto";
import { text } from "../../drift/attributes";
import type { JsonReply, JsonRequest } from "../json-server";

export const TENANT = "7e4a4700-0000-4000-8000-000000000001";

export interface Principal {
  clientId: string;
  secret: string;
  /** PEM text of a certificate whose key may sign for it. */
  certificate?: string;
  /** A token of another issuer that it trusts. */
  federatedToken?: string;
  role: "Reader" | "Owner" | "none";
  /** The paths that its role does not reach. */
  denied?: RegExp;
}

const encoded = (part: object): string => Buffer.from(JSON.stringify(part)).toString("base64url");

export class Entra {
  readonly principals: Principal[] = [];
  private readonly holders = new Map<string, Principal>();

  add(role: Principal["role"], more: Partial<Principal> = {}): Principal {
    const principal = { clientId: randomUUID(), secret: randomUUID(), role, ...more };
    this.principals.push(principal);
    return principal;
  }

  holderOf({ authorization = "" }: JsonRequest): Principal | undefined {
    return this.holders.get(authorization.replace(/^Bearer /i, ""));
  }

  grant({ path, body }: JsonRequest): JsonReply {
    const refuse = (code: number, said: string): JsonReply => ({
      status: 401,
      body: { error: "invalid_client", error_description: `AADSTS${code}: ${said}`, error_codes: [code] },
    });
    const principal = this.principals.find(({ clientId }) => clientId === body.client_id);
    if (!path.startsWith(`/${TENANT}/`)) return refuse(90002, "Tenant not found.");
    if (!principal) return refuse(700016, "The application was not found in the directory.");
    if (body.client_assertion) {
      if (!isTrusted(text(body.client_assertion), principal)) return refuse(700027, "The assertion is not valid.");
    } else if (body.client_secret !== principal.secret) return refuse(7000215, "Invalid client secret provided.");
    const claims = { tid: TENANT, appid: principal.clientId, oid: principal.clientId, uti: randomUUID() };
    const token = `${encoded({ alg: "none" })}.${encoded(claims)}.unsigned`;
    this.holders.set(token, principal);
    return { body: { token_type: "Bearer", expires_in: 3599, access_token: token } };
  }
}

function isTrusted(assertion: string, { certificate, federatedToken }: Principal): boolean {
  if (assertion === federatedToken) return true;
  if (!certificate) return false;
  const [header, claims, signature = ""] = assertion.split(".");
  const { publicKey } = new X509Certificate(certificate);
  return verify("sha256", Buffer.from(`${header}.${claims}`), publicKey, Buffer.from(signature, "base64url"));
}
