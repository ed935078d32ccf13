/** A provider's listings and reads, each bounded, so that a service that hangs costs only its own types. */
import { currentSignal, withDeadline } from "../../base/cancel";
import type { JsonObject } from "../../base/json";
import { isUserError, UserError } from "../../base/user-error";
import { cloudModule, type CloudSession } from "../../clouds";
import type { ProviderRequest } from "../../providers/install/types";
import type { HostedProvider, ImportKey, Listing } from "../../providers/types";
import { explainDenial } from "../../readers/provider/denials";
import { isThrottled, withinLimits } from "../../readers/provider/service-limits";
import type { NotSearched } from "../../report/types";
import type { Refusal } from "../../stack/connections";
import type { ProviderHosting } from "../../stack/types";

export interface ListingProviders {
  hosting: ProviderHosting;
  /** A stack's own, so that its version lists. The newest at hand otherwise. */
  request?: ProviderRequest;
  /** How long a listing may send nothing. */
  silenceMs?: number;
}

export type Miss = Pick<NotSearched, "cause" | "reason">;

const SILENCE_MS = 60_000;
const MAX_LISTING_MINUTES = 15;
const READ_TIMEOUT_MS = 60_000;

/** Without the request's id and the like, so that the same failure reads the same in each scan. */
export function missOf(message: string): Miss {
  const denial = explainDenial(message);
  if (denial) return { cause: "denied", reason: denial };
  const [, status] = /StatusCode: ([45]\d\d)/.exec(message) ?? [];
  const [, code] = /api error (\w+)|RequestID: [^,]*, (\w+(?:Exception|Fault))/.exec(message)?.filter(Boolean) ?? [];
  if (status)
    return { cause: "failed", reason: `The service answered with status ${status}${code ? ` (${code})` : ""}.` };
  if (/no such host/.test(message)) return { cause: "failed", reason: "The service has no address in the region." };
  return { cause: "failed", reason: message.split("\n")[0]!.slice(0, 300) };
}

export class Lister {
  private constructor(
    readonly provider: HostedProvider,
    readonly version: string,
    /** The types that it lists, with the arguments that each needs. */
    readonly listable: Record<string, string[]>,
    private readonly limitKey: string,
    private readonly silenceMs: number,
  ) {}

  /** Release its `provider` after use. */
  static async open(providers: ListingProviders, session: CloudSession, region: string): Promise<Lister | Refusal> {
    const { installer, pool, access } = providers.hosting;
    const rules = cloudModule(session.cloud).listing!;
    let provider: HostedProvider | undefined;
    try {
      const { account } = await session.identity();
      const installed = await installer.install(
        providers.request ?? { source: rules.source, constraints: [], types: {} },
      );
      const { source, version } = installed;
      const granted = await access({ source, version, link: { session, account, region, isVouched: true } });
      if ("reason" in granted) return granted;
      provider = await pool.acquire({
        ...granted,
        provider: installed,
        settings: { ...granted.settings, ...rules.settings },
      });
      const listable = await provider.listableTypes();
      return new Lister(provider, version, listable, `${account} ${region}`, providers.silenceMs ?? SILENCE_MS);
    } catch (error) {
      provider?.release();
      return { reason: messageOfFailure(error) };
    }
  }

  list(type: string, config: JsonObject): Promise<Listing> {
    const tooLong = `The listing had not ended after ${MAX_LISTING_MINUTES} minutes.`;
    return this.bounded(type, MAX_LISTING_MINUTES * 60_000, tooLong, async () => {
      const listing = await this.provider.list(type, config, this.silenceMs);
      if (isThrottled(listing.error ?? "")) throw new UserError(listing.error!, "unavailable");
      return listing;
    }).catch((error: unknown) => ({ items: [], error: messageOfFailure(error) }));
  }

  /** With neither, the provider says that it is gone. */
  read(type: string, key: ImportKey): Promise<{ live?: JsonObject; error?: string }> {
    return this.bounded(type, READ_TIMEOUT_MS, "The provider gave no answer in time.", async () => {
      const imported = await this.provider.import(type, key);
      return { live: imported && (await this.provider.read(imported))?.value };
    }).catch((error: unknown) => ({ error: messageOfFailure(error) }));
  }

  private bounded<T>(type: string, ms: number, tooLate: string, work: () => Promise<T>): Promise<T> {
    const attempt = (): Promise<T> => withDeadline(ms, () => new UserError(tooLate, "unavailable"), work);
    return withinLimits(this.limitKey, type, attempt, { signal: currentSignal() });
  }
}

function messageOfFailure(error: unknown): string {
  currentSignal()?.throwIfAborted();
  if (!isUserError(error)) throw error;
  return error.message;
}
