import { isUserError } from "../base/user-error";
import { type Cloud, cloudModule, type CloudSession, isContainer, type Kind, type AccountRegion } from "../clouds";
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

/** How a provider reaches a resource. */
export interface Route {
  /** Whose credentials the provider gets. */
  signer: Link;
  /** The resource's own account, where that is connected. Suture's own calls can ask about no other. */
  link?: Link;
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
    const { account } = this.accountRegionOf(key, isContainer(cloud, own.account) ? {} : own);
    return this.openIn(key, cloud, account);
  }

  /**
   * Where credentials span accounts, a resource's own account serves if it is connected. Otherwise the stack's chosen
   * account does, and for reading, the one that most of the provider's resources are in.
   */
  async route(key: string, cloud: Cloud, own: AccountRegion): Promise<Route | Refusal> {
    const usual = await this.open(key, cloud, {});
    if (!cloudModule(cloud).spansAccounts) return "reason" in usual ? usual : { signer: usual, link: usual };
    const its = await this.open(key, cloud, own);
    if (!("reason" in its)) {
      // With the same signer, many accounts share one process.
      const signer = !("reason" in usual) && credentialsOf(usual) === credentialsOf(its) ? usual : its;
      return isContainer(cloud, own.account) ? { signer } : { signer, link: its };
    }
    const chosen = await this.openIn(key, cloud, undefined);
    if (!("reason" in chosen) && chosen.isVouched) return { signer: chosen };
    return "reason" in usual || usual.session.access === "write" ? its : { signer: usual };
  }

  private openIn(key: string, cloud: Cloud, account: string | undefined): Promise<Link | Refusal> {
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

function credentialsOf({ session: { account, access } }: Link): string {
  const { config, secrets } = account;
  return JSON.stringify([config[access], secrets?.[access], "endpoint" in config && config.endpoint]);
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
