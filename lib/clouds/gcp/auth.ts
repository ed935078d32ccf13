import { libraryFetch } from "../../base/fetch";
import { readTextFile } from "../../base/text";
import { isUserError, userErrorIn } from "../../base/user-error";
import type { CredentialSecret } from "../account";
import { jwtExpiry, type Token } from "../tokens";
import { CloudError } from "../transport";
import type { GcpAuth } from "./account";

const scopes = ["https://www.googleapis.com/auth/cloud-platform"];

/** For every client of Google's library, so that it signs in through our own HTTP client. */
export const clientOptions = { transporterOptions: { fetchImplementation: libraryFetch } };

export interface GoogleCredentials {
  principal: string;
  token(): Promise<Token>;
}

interface Signer {
  credentials: { expiry_date?: number | null };
  getRequestHeaders(url?: string): Promise<Headers>;
}

/** With `selfSigned`, a key signs its own tokens and Google's token service is not called. */
export async function googleCredentials(
  auth: GcpAuth,
  secret: CredentialSecret | undefined,
  selfSigned: boolean,
): Promise<GoogleCredentials> {
  const { GOOGLE_OAUTH_ACCESS_TOKEN, GOOGLE_CREDENTIALS } = process.env;
  const token = auth.method === "token" ? secret?.token : auth.method === "ambient" && GOOGLE_OAUTH_ACCESS_TOKEN;
  if (token) return { principal: "an access token", token: async () => ({ token: token.trim() }) };
  if (auth.method === "token") throw new CloudError("Enter the access token.", "credentials");

  const { GoogleAuth, Impersonated, JWT } = await import("google-auth-library");
  const fromKey = (json = "") => {
    const { client_email: email, private_key: key } = parseKey(json);
    return signing(
      email,
      Object.assign(new JWT({ ...clientOptions, email, key, scopes }), { useJWTAccessWithScope: selfSigned }),
    );
  };
  if (auth.method === "key") return fromKey(secret?.serviceAccountKey);
  try {
    if (auth.method === "ambient" && GOOGLE_CREDENTIALS) {
      return fromKey(
        GOOGLE_CREDENTIALS.trimStart().startsWith("{") ? GOOGLE_CREDENTIALS : readTextFile(GOOGLE_CREDENTIALS),
      );
    }
    const sourceClient = await new GoogleAuth({ clientOptions, scopes }).getClient();
    if (auth.method === "ambient") return signing("application default credentials", sourceClient);
    return signing(
      auth.serviceAccount,
      new Impersonated({ sourceClient, targetPrincipal: auth.serviceAccount, targetScopes: scopes }),
    );
  } catch (error) {
    if (isUserError(error)) throw error;
    const advice = 'Run "gcloud auth application-default login", or set GOOGLE_APPLICATION_CREDENTIALS.';
    throw new CloudError(`No usable Google credentials were found. ${advice}`, "credentials", { cause: error });
  }
}

/** Takes only the identity and the key: other kinds of credential file can name programs to run and URLs to call. */
function parseKey(json: string): { client_email: string; private_key: string } {
  try {
    const { client_email, private_key } = JSON.parse(json.trim()) as Record<string, unknown>;
    if (typeof client_email === "string" && typeof private_key === "string") return { client_email, private_key };
  } catch {
    // The parser's message would quote the key.
  }
  throw new CloudError("That is not a service account key. Paste the whole JSON file.", "credentials");
}

function signing(principal: string, signer: Signer): GoogleCredentials {
  return {
    principal,
    async token() {
      try {
        const token = ((await signer.getRequestHeaders()).get("authorization") ?? "").replace(/^Bearer /, "");
        // The library records no end for a token that a key signed itself, but the token holds one.
        const expiresAt = jwtExpiry(token) ?? new Date(signer.credentials.expiry_date ?? Date.now() + 15 * 60_000);
        return { token, expiresAt };
      } catch (cause) {
        const advice = "Check that its key is whole and still valid, and that it may be used from here.";
        throw (
          userErrorIn(cause) ??
          new CloudError(`Google gave no token for ${principal}. ${advice}`, "credentials", { cause })
        );
      }
    },
  };
}
