import { isUserError } from "../base/user-error";
import { type Cloud, cloudModule, type CloudSession, type Kind, type AccountRegion } from "../clouds";
import { checkRecognized } from "./recognition";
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
  /** Set where nothing can vouch for an account. While it stays the same, so do the account and the block's place. */
  revision?: string;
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
  accountRegionOf(key: string, own: AccountRegion): AccountRegion {
    const use = this.uses.get(key);
    return { account: own.account ?? use?.account, region: own.region ?? use?.region };
  }

  open(key: string, cloud: Cloud, own: AccountRegion): Promise<Link | Refusal> {
    const { account } = this.accountRegionOf(key, own);
    return this.openFor({ ...(this.uses.get(key) ?? { key, cloud, resources: 0 }), account });
  }

  openFor(use: ProviderUse): Promise<Link | Refusal> {
    const id = `${use.key} ${use.account} ${use.source}`;
    if (!this.links.has(id)) this.links.set(id, this.check(use));
    return this.links.get(id)!;
  }

  private async check(use: ProviderUse): Promise<Link | Refusal> {
    try {
      const connection = await this.connect(use);
      if ("skipped" in connection) return { reason: connection.skipped };
      const { session, region, chosen = false, revision } = connection;
      const { account } = await session.identity();
      if (use.usages) {
        const isVouched = await checkRecognized(session, use.usages(), chosen);
        return typeof isVouched === "boolean" ? { session, account, isVouched } : isVouched;
      }
      if (!use.account || use.account === account) {
        return { session, account, region, isVouched: chosen || use.account === account, revision };
      }
      const reason = `It is in account ${use.account}, but the credentials for ${use.key} are those of ${account}.`;
      return { reason: `${reason} Use credentials of ${use.account}.`, failed: true };
    } catch (error) {
      if (!isUserError(error)) throw error;
      // Many stacks have a cluster that the caller has no credentials for.
      return use.usages && error.code === "not-found"
        ? { reason: error.message }
        : { reason: error.message, failed: true };
    }
  }
}

/** In most clouds an id is enough to find a resource, and no region is needed. */
export function regionFor(kind: Pick<Kind, "cloud" | "global">, own: AccountRegion, link: Link): string | Refusal {
  const { regionVariable } = cloudModule(kind.cloud);
  const region = kind.global ? "" : (own.region ?? link.region);
  if (region !== undefined || !regionVariable) return region ?? "";
  return {
    reason: `Neither the state nor the code names its region. Choose one, or set ${regionVariable}.`,
    failed: true,
  };
}
