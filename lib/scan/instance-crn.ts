import { type AccountRegion, cloudOf, crnOf, formatCrn, idOf, kindOf, ownIdOf } from "../clouds";
import type { StateInstance } from "../terraform/state";

/** Undefined without an account or an id. */
export function crnOfInstance(
  { type, attributes }: StateInstance,
  { account, region = "" }: AccountRegion,
): string | undefined {
  const [kind, cloud] = [kindOf(type), cloudOf(type)];
  const id = kind ? idOf(kind, attributes) : ownIdOf(type, attributes);
  if (!cloud || !account || !id || typeof id !== "string") return undefined;
  return kind ? crnOf(kind, account, region, id) : formatCrn({ cloud, account, region, type, id });
}
