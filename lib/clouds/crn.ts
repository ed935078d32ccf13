import { UserError } from "../base/user-error";
import { CLOUDS, type Cloud } from "./account";
import type { Kind } from "./kind";
import { cloudModule } from "./registry";

export type Crn = `crn:${string}`;

export interface CrnParts {
  cloud: Cloud;
  account: string;
  /** Empty for global types. An AWS partition needs no place of its own: no account id is in two of them. */
  region: string;
  /** The Terraform type. */
  type: string;
  /** May hold colons. */
  id: string;
}

export function formatCrn({ cloud, account, region, type, id }: CrnParts): Crn {
  // Google's domain-scoped project ids hold a colon.
  const place = `${cloud}:${account.replaceAll(":", "%3A")}:${region}`;
  return `crn:${place}:${type}:${cloudModule(cloud).hasCaselessIds ? id.toLowerCase() : id}`;
}

export function crnOf({ cloud, global, crnType, type }: Kind, account: string, region: string, id: string): Crn {
  return formatCrn({ cloud, account, region: global ? "" : region, type: crnType ?? type, id });
}

export function isCrn(text: string): text is Crn {
  return text.startsWith("crn:");
}

export function parseCrn(text: string): CrnParts {
  const [, name, account, region = "", type, id] = /^crn:([^:]+):([^:]+):([^:]*):([^:]+):(.+)$/s.exec(text) ?? [];
  const cloud = CLOUDS.find((known) => known === name);
  if (!cloud || !account || !type || !id) {
    throw new UserError(
      `"${text}" is not a CRN. Write crn:<cloud>:<account>:<region>:<type>:<id>, as "suture scan --unmanaged" prints it.`,
    );
  }
  return { cloud, account: account.replaceAll("%3A", ":"), region, type, id };
}
