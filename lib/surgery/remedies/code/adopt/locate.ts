import { UserError } from "../../../../base/user-error";
import { cloudModule, type CrnParts, idOf, type Kind, kindOf, parseCrn } from "../../../../clouds";
import { type Attributes, text } from "../../../../drift/attributes";
import type { Planning } from "../../../plan/planning";
import type { Patched } from "../proof/provider-checks";
import { nearest, providersReaching } from "./place";

/** Where an unmanaged resource is, and the provider configuration that is to manage it. */
export interface Located {
  /** With the region that it is really in, which a bucket's CRN need not say. */
  parts: CrnParts;
  reach: ReturnType<typeof nearest>;
  /** What the sweep read, for a type that has a kind. */
  swept?: { kind: Kind; live: Attributes; unread?: string };
}

export async function locate(patched: Patched, crn: string, depth: Planning["depth"]): Promise<Located> {
  const named = parseCrn(crn);
  const kind = kindOf(named.type);
  const reaches = await providersReaching(patched, named);
  if (kind?.cloud !== named.cloud) return { parts: named, reach: nearest(reaches, named) };
  const region = kind.global ? "" : named.region;
  const reading = await nearest(reaches, { ...named, region }).session.readFresh(kind, { region, id: named.id });
  if (reading.status === "absent") throw notFound(crn);
  if (reading.status === "failed") throw new UserError(`${crn} could not be read: ${reading.reason}`, "unavailable");
  const { live, unread } = reading;
  const home = depth === "full" && cloudModule(kind.cloud).regionVariable ? text(live.region) : "";
  const parts = { ...named, id: idOf(kind, live) ?? named.id, region: home || region };
  return { parts, reach: nearest(reaches, parts), swept: { kind, live, unread: Object.values(unread)[0] } };
}

export function notFound(crn: string): UserError {
  return new UserError(`${crn} does not exist. Check the CRN.`, "not-found");
}
