import { isUserError } from "../base/user-error";
import type { Cloud, CloudSession, Kind, Place } from "../clouds";
import type { Connector, ProviderUse } from "./types";

/** Why a resource was not read. */
export interface Refusal {
  reason: string;
  failed?: true;
}

/** A session whose identity is the account that the resource is in, as far as anything says. */
export interface Link {
  session: CloudSession;
  account: string;
  region?: string;
  /** The state's ARNs, or a person, say that this is the right account. Absence proves nothing otherwise. */
  isVouched: boolean;
}

/** Connects each provider once for each account that its resources are in. */
export class Links {
  private readonly uses: Map<string, ProviderUse>;
  private readonly links = new Map<string, Promise<Link | Refusal>>();

  constructor(
    uses: ProviderUse[],
    private readonly connect: Connector,
  ) {
    this.uses = new Map(uses.map((use) => [use.key, use]));
  }

  /** The provider's suggestion fills in what the resource's own attributes do not say. */
  placeOf(key: string, own: Place): Place {
    const use = this.uses.get(key);
    return { account: own.account ?? use?.account, region: own.region ?? use?.region };
  }

  open(key: string, cloud: Cloud, own: Place): Promise<Link | Refusal> {
    const { account } = this.placeOf(key, own);
    const id = `${key} ${account}`;
    const use = this.uses.get(key) ?? { key, cloud, resources: 0 };
    if (!this.links.has(id)) this.links.set(id, this.check({ ...use, account }));
    return this.links.get(id)!;
  }

  private async check(use: ProviderUse): Promise<Link | Refusal> {
    try {
      const connection = await this.connect(use);
      if ("skipped" in connection) return { reason: connection.skipped };
      const { session, region, chosen = false } = connection;
      const { account } = await session.identity();
      if (!use.account || use.account === account) {
        return { session, account, region, isVouched: chosen || use.account === account };
      }
      const reason = `It is in account ${use.account}, but the credentials for ${use.key} are those of ${account}.`;
      return { reason: `${reason} Use credentials of ${use.account}.`, failed: true };
    } catch (error) {
      if (!isUserError(error)) throw error;
      return { reason: error.message, failed: true };
    }
  }
}

/** Only AWS needs a region to find a resource; the other clouds' ids are enough. */
export function regionFor(kind: Kind, own: Place, link: Link): string | Refusal {
  const region = kind.global ? "" : (own.region ?? link.region ?? (kind.cloud === "aws" ? undefined : ""));
  return (
    region ?? {
      reason: "Neither the state nor the code names its region. Choose one, or set AWS_REGION.",
      failed: true,
    }
  );
}
