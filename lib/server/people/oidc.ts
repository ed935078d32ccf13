import * as client from "openid-client";
import { libraryFetch } from "../../base/fetch";
import { UserError, userErrorIn } from "../../base/user-error";
import { can, type Grant } from "../access/roles";
import { audit } from "../audit/record";
import { toJson } from "../db/client";
import { runtime, seal, transaction, unseal } from "../runtime";
import { readSetting, type SettingValue } from "../settings/store";
import { endDelegatedAccess } from "./invitations";
import { startSession } from "./sessions";
import { PASSWORD_LOGIN } from "./sign-in";

type OidcSettings = SettingValue<"oidc">;
type Claims = Record<string, unknown>;

interface Attempt {
  verifier: string;
  state: string;
  nonce: string;
  next: string;
}

export function oidcCallbackUrl(): string {
  return `${runtime().config.url}/api/oidc/callback`;
}

export async function oidcEnabled(): Promise<boolean> {
  return (await readSetting("oidc")) !== undefined;
}

export async function discoverIssuer(
  settings: OidcSettings,
  secret: string | undefined,
): Promise<client.Configuration> {
  const issuer = new URL(settings.issuer);
  const loopback = ["localhost", "127.0.0.1", "[::1]"].includes(issuer.hostname);
  try {
    return await client.discovery(issuer, settings.clientId, secret, undefined, {
      execute: loopback ? [client.allowInsecureRequests] : [],
      timeout: 10,
      [client.customFetch]: libraryFetch as client.CustomFetch,
    });
  } catch (cause) {
    const why =
      userErrorIn(cause)?.message ?? "Check the issuer's URL, which must be exactly the one that it publishes.";
    throw new UserError(`Cannot read the OpenID configuration of ${settings.issuer}. ${why}`, "unavailable", { cause });
  }
}

async function configured(): Promise<{ settings: OidcSettings; issuer: client.Configuration }> {
  const setting = await readSetting("oidc");
  if (!setting) throw new UserError("Single sign-on is not set up. An admin can add it in Settings.", "not-found");
  return { settings: setting.value, issuer: await discoverIssuer(setting.value, setting.secret) };
}

/** `attempt` goes in a cookie, which ties the answer to this browser. */
export async function beginOidc(next: string): Promise<{ url: string; attempt: string }> {
  const { settings, issuer } = await configured();
  const attempt: Attempt = {
    verifier: client.randomPKCECodeVerifier(),
    state: client.randomState(),
    nonce: client.randomNonce(),
    next,
  };
  const url = client.buildAuthorizationUrl(issuer, {
    redirect_uri: oidcCallbackUrl(),
    scope: settings.scopes,
    state: attempt.state,
    nonce: attempt.nonce,
    code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
    code_challenge_method: "S256",
  });
  return { url: url.href, attempt: seal(attempt) };
}

export async function finishOidc(search: string, sealedAttempt: string): Promise<{ cookies: string[]; next: string }> {
  const { settings, issuer } = await configured();
  let attempt: Attempt;
  let claims: Claims;
  try {
    attempt = unseal<Attempt>(sealedAttempt);
    const tokens = await client.authorizationCodeGrant(issuer, new URL(oidcCallbackUrl() + search), {
      pkceCodeVerifier: attempt.verifier,
      expectedState: attempt.state,
      expectedNonce: attempt.nonce,
    });
    const identity = tokens.claims()!;
    const complete = (identity.email && identity[settings.groupsClaim]) || !issuer.serverMetadata().userinfo_endpoint;
    claims = {
      ...(complete ? {} : await client.fetchUserInfo(issuer, tokens.access_token, identity.sub)),
      ...identity,
    };
  } catch (cause) {
    // The provider's own code, such as access_denied.
    const { error: code } = cause as { error?: string };
    const why =
      userErrorIn(cause)?.message ??
      `${code ? `It said ${code}. ` : ""}Sign in again, or ask an admin to check the client's id and secret.`;
    throw new UserError(`The identity provider's answer was refused. ${why}`, "unauthenticated", { cause });
  }
  const userId = await admit(settings, claims);
  if (!userId) throw new UserError("None of your groups has a role in Suture. Ask an admin to map one.", "forbidden");
  return { cookies: await startSession(userId, { bySignOn: true }), next: attempt.next };
}

/** Roles follow the groups at each sign-in, except for people with a password, whose roles an admin sets. */
function admit(settings: OidcSettings, claims: Claims): Promise<string | undefined> {
  const groups = [claims[settings.groupsClaim]].flat();
  const grants: Grant[] = settings.mappings.filter(({ group }) => groups.includes(group)).map(({ grant }) => grant);
  const login = { providerId: `oidc:${settings.issuer}`, accountId: String(claims.sub) };
  if (typeof claims.email !== "string")
    throw new UserError("The identity provider sent no email address. Add the email scope.");
  const email = claims.email.toLowerCase();

  return transaction(async (tx) => {
    const include = { logins: true };
    const linked = await tx.user.findFirst({ where: { logins: { some: login } }, include });
    let user = linked ?? (await tx.user.findUnique({ where: { email }, include }));
    if (user && !linked && claims.email_verified !== true) {
      throw new UserError(
        `${email} already has an account, and the identity provider has not verified that address.`,
        "conflict",
      );
    }
    const followsGroups = !user?.logins.some(({ providerId }) => providerId === PASSWORD_LOGIN);
    if (!user) {
      if (grants.length === 0) return undefined;
      const name = typeof claims.name === "string" && claims.name ? claims.name : email;
      user = await tx.user.create({ data: { email, name, grants: toJson(grants) }, include });
      await audit(tx, user, "user.joined", { id: user.id, name: email }, { grants });
    } else if (followsGroups) {
      await tx.user.update({ where: { id: user.id }, data: { grants: toJson(grants) } });
      if (!can({ grants }, "administer")) await endDelegatedAccess(tx, user.id);
      await audit(tx, user, "user.roles-mapped", { id: user.id, name: email }, { grants });
    }
    if (followsGroups && grants.length === 0) {
      await tx.session.deleteMany({ where: { userId: user.id } });
      return undefined;
    }
    if (!linked) await tx.login.create({ data: { ...login, userId: user.id } });
    return user.id;
  });
}
