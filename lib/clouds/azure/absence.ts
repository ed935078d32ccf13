/** Azure's providers also say "gone" of what they may not see, or look for in the wrong place. */
import { text } from "../../drift/attributes";
import type { Absence } from "../driver";
import { subscriptionOf } from "./arm-id";

export function doubtAbsence({ type, attributes, account, isVouched, found }: Absence): string | undefined {
  if (type.startsWith("azuread_")) {
    if (isVouched || found.length > 0) return undefined;
    return "nothing shows that the credentials are for its tenant. Choose the stack's account";
  }
  const id = text(attributes.id);
  const subscription = subscriptionOf(id);
  if (subscription) {
    if (!account || subscription === account) return undefined;
    return `it is in the subscription ${subscription}, and the credentials were checked only for ${account}`;
  }
  // The provider finds a secret's vault, or a blob's account, in a list that leaves out what may not be read.
  const origin = URL.parse(id)?.origin;
  if (!origin) return "it lies outside any subscription, where Azure answers alike for what is gone and what is denied";
  const isAtOrigin = (value: unknown): boolean => typeof value === "string" && `${value}/`.startsWith(`${origin}/`);
  if (found.some((other) => Object.values(other).some(isAtOrigin))) return undefined;
  return `nothing shows that the credentials can see ${origin}`;
}
