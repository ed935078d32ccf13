import { setImmediate as nextTurn } from "node:timers/promises";
import { getOrAdd } from "../base/maps";
import type { Attributes } from "../drift/attributes";
import { comparedFields } from "../drift/field-values";
import type { Identity } from "./account";
import type { Driver, Memo, ReadContext } from "./driver";
import { idOf, type Kind, type Reading, type Target } from "./kind";
import { failureOf } from "./transport";

/** Up to this many of a kind are read by id: one page of a large account's listing costs more than they do. */
const FEW = 10;

interface Listing {
  found: Map<string, Attributes>;
  pages: number;
  whole: boolean;
  /** Fetches the next page, or joins the fetch under way. Rejects for good once a page has failed. */
  advance(): Promise<void>;
}

/** One look at an account. Every reply is kept and shared, so it serves only states read before `startedAt`. */
export class Sweep {
  readonly startedAt = Date.now();
  private readonly memo = createMemo();
  private readonly wanted = new Map<string, number>();
  private readonly listings = new Map<string, Listing>();

  constructor(
    private readonly driver: Driver,
    private readonly identity: Identity,
    private readonly signal?: AbortSignal,
  ) {}

  context(region: string, bulk: boolean): ReadContext {
    return { identity: this.identity, region, memo: this.memo, bulk };
  }

  api(region: string, bulk: boolean): never {
    return this.driver.api(this.context(region, bulk)) as never;
  }

  /** All of one kind in one region. */
  async read(kind: Kind, region: string, targets: Target[]): Promise<Reading[]> {
    const key = `${kind.type} ${region}`;
    this.wanted.set(key, (this.wanted.get(key) ?? 0) + targets.length);
    // Lets stacks that are swept together add up what they want before any of them chooses.
    await nextTurn();
    const bulk = this.wanted.get(key)! > FEW || this.listings.has(key);
    const listing = bulk && kind.list && !kind.listsNamesOnly ? this.listing(kind, region) : undefined;
    const failure = await (listing && search(listing, targets))?.catch((error: unknown) => this.failed(error));
    const api = this.api(region, bulk);
    return Promise.all(
      targets.map(async (target): Promise<Reading> => {
        const listed = listing?.found.get(target.id);
        // A role may be allowed to read its own resources and not to list everyone's.
        if (!listed && failure && failure.failure !== "denied" && failure.failure !== "error") return failure;
        try {
          const live = listed ?? (await kind.get(api, target.id, target.state ?? {}));
          return live ? await this.complete(kind, api, live, target) : { status: "absent" };
        } catch (error) {
          return this.failed(error);
        }
      }),
    );
  }

  /** Lists to the end. With an error, `found` is what came before it. */
  async listAll(kind: Kind, region: string): Promise<{ found: Map<string, Attributes>; error?: unknown }> {
    const listing = this.listing(kind, region);
    try {
      while (!listing.whole) await listing.advance();
      return { found: listing.found };
    } catch (error) {
      this.signal?.throwIfAborted();
      return { found: listing.found, error };
    }
  }

  private failed(error: unknown): Extract<Reading, { status: "failed" }> {
    this.signal?.throwIfAborted();
    return { status: "failed", ...failureOf(error) };
  }

  private async complete(kind: Kind, api: never, base: Attributes, { state }: Target): Promise<Reading> {
    const live = { ...base };
    const unread: Record<string, string> = {};
    const needed = new Set((state ? comparedFields(kind, state) : kind.fields).map((field) => field.name));
    const details = (kind.details ?? []).filter(({ fields }) => !state || fields.some((name) => needed.has(name)));
    await Promise.all(
      details.map(async (detail) => {
        try {
          Object.assign(live, await detail.read(api, base, state ?? {}));
        } catch (error) {
          const { reason } = this.failed(error);
          for (const name of detail.fields) unread[name] = reason;
        }
      }),
    );
    return { status: "found", live, unread };
  }

  private listing(kind: Kind, region: string): Listing {
    const key = `${kind.type} ${region}`;
    const known = this.listings.get(key);
    if (known) return known;
    const pages = kind.list!(this.api(region, true))[Symbol.asyncIterator]();
    let next: Promise<void> | undefined;
    const listing: Listing = {
      found: new Map(),
      pages: 0,
      whole: false,
      advance: () =>
        (next ??= pages.next().then((page) => {
          listing.pages++;
          listing.whole = page.done === true;
          for (const live of page.done ? [] : page.value) listing.found.set(idOf(kind, live) ?? "", live);
          next = undefined;
        })),
    };
    this.listings.set(key, listing);
    return listing;
  }
}

/** Pages on until the listing has cost as many calls as reading the rest by id would. */
async function search(listing: Listing, targets: Target[]): Promise<undefined> {
  const firstPage = listing.pages;
  let rest = targets;
  for (;;) {
    rest = rest.filter((target) => !listing.found.has(target.id));
    if (listing.whole || rest.length <= listing.pages - firstPage) return;
    await listing.advance();
  }
}

function createMemo(): Memo {
  const replies = new Map<string, Promise<unknown>>();
  return <T>(key: string, load: () => Promise<T>) => getOrAdd(replies, key, load) as Promise<T>;
}
