import type { Identity } from "../model";
import { isKnown } from "../symbolic";

/** When the whole ARN is unknown it stands for its account: the same ARN is the same account. */
export function awsAccountOf(role: string | undefined): string | undefined {
  return role && (/^arn:[^:]*:iam::([^:]+):/.exec(role)?.[1] ?? (isKnown(role) ? undefined : role));
}

export function googleProjectOf(serviceAccount: string | undefined): string | undefined {
  if (!serviceAccount) return undefined;
  return (
    /@(.+)\.iam\.gserviceaccount\.com$/.exec(serviceAccount)?.[1] ??
    (isKnown(serviceAccount) ? undefined : serviceAccount)
  );
}

/** A key's id may be written in the file, so only an unknown one is kept to stand for its account. */
export function accountOfKey(key: string | undefined): string | undefined {
  return key && !isKnown(key) ? key : undefined;
}

/** How the providers would sign in, given only these variables. */
export function identitiesFrom(variables: ReadonlyMap<string, string>): Identity[] {
  const first = (...names: string[]) => names.map((name) => variables.get(name)).find(Boolean);
  const identities: Identity[] = [];
  const [key, role] = [first("AWS_ACCESS_KEY_ID"), first("AWS_ROLE_ARN")];
  if (key && !first("AWS_SESSION_TOKEN"))
    identities.push({ cloud: "AWS", method: "stored keys", account: accountOfKey(key) });
  else if (role) identities.push({ cloud: "AWS", method: "OIDC", account: awsAccountOf(role) });

  const project = first("GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT");
  const googleKey = first("GOOGLE_CREDENTIALS");
  if (googleKey)
    identities.push({ cloud: "Google Cloud", method: "stored keys", account: project ?? accountOfKey(googleKey) });

  const account = first("ARM_SUBSCRIPTION_ID");
  if (first("ARM_CLIENT_SECRET")) identities.push({ cloud: "Azure", method: "stored keys", account });
  else if (first("ARM_USE_OIDC") === "true") identities.push({ cloud: "Azure", method: "OIDC", account });
  return identities;
}
