import type { DeclaredResource, Presence } from "./types";

/** The resource's code, where there is any, even if its instances are not known. */
export function declaredIn(presence: Presence | undefined): DeclaredResource | undefined {
  return presence && "resource" in presence ? presence.resource : undefined;
}
