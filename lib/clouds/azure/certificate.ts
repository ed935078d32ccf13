/** A service principal's certificate. People hold it as PEM or as PKCS #12, and the providers take only the second. */
import { createHash, createPrivateKey, type KeyObject, randomUUID, sign, X509Certificate } from "node:crypto";
import type Forge from "node-forge";
import { CloudError } from "../transport";

export interface ClientCertificate {
  endsAt: Date;
  /** The signed claim that stands for a secret at this token endpoint. */
  assertion(clientId: string, audience: string): string;
  pkcs12(): { base64: string; password: string };
}

const ASSERTION_SECONDS = 600;

export async function readCertificate(given: string, password = ""): Promise<ClientCertificate> {
  const { default: forge } = await import("node-forge");
  const { key, certificate } = parse(forge, given, password);
  return {
    endsAt: new Date(certificate.validTo),
    assertion(clientId, aud) {
      const now = Math.floor(Date.now() / 1000);
      const header = { alg: "RS256", typ: "JWT", x5t: createHash("sha1").update(certificate.raw).digest("base64url") };
      const claims = { aud, iss: clientId, sub: clientId, jti: randomUUID(), nbf: now, exp: now + ASSERTION_SECONDS };
      const signed = [header, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
      return `${signed}.${sign("sha256", Buffer.from(signed), key).toString("base64url")}`;
    },
    pkcs12() {
      const password = randomUUID();
      const bundle = forge.pkcs12.toPkcs12Asn1(
        forge.pki.privateKeyFromPem(key.export({ type: "pkcs1", format: "pem" }).toString()),
        forge.pki.certificateFromPem(certificate.toString()),
        password,
        // The one cipher that every version of the providers reads.
        { algorithm: "3des" },
      );
      return { base64: forge.util.encode64(forge.asn1.toDer(bundle).getBytes()), password };
    },
  };
}

function parse(forge: typeof Forge, given: string, password: string): { key: KeyObject; certificate: X509Certificate } {
  try {
    const pem = given.includes("-----BEGIN") ? given : pemOfPkcs12(forge, given, password);
    const key = createPrivateKey({ key: pem, passphrase: password });
    const chain = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
    const certificate = chain.map((one) => new X509Certificate(one)).find((one) => one.checkPrivateKey(key));
    if (certificate && key.asymmetricKeyType === "rsa") return { key, certificate };
  } catch {
    // A parser's message could quote the key.
  }
  throw new CloudError(
    "The certificate could not be read. Give it with its RSA key, as PEM text or as a .pfx file in base64, and check its password.",
    "credentials",
  );
}

function pemOfPkcs12({ asn1, pkcs12, pki }: typeof Forge, base64: string, password: string): string {
  const bundle = pkcs12.pkcs12FromAsn1(asn1.fromDer(Buffer.from(base64, "base64").toString("binary")), password);
  return bundle.safeContents
    .flatMap(({ safeBags }) => safeBags)
    .map(({ key, cert }) => (key ? pki.privateKeyToPem(key) : cert ? pki.certificateToPem(cert) : ""))
    .join("");
}
