import type { ReadContext } from "../driver";
import { CloudError } from "../transport";
import { isReadAction, type AwsClients } from "./clients";
import { isNotFound } from "./errors";
import { nextPage, type Input, type Output, type Service } from "./services";

/** What AWS kinds read through. It cannot write, and a repeated call is answered from the first. */
export class Aws {
  constructor(
    private readonly clients: AwsClients,
    private readonly context: ReadContext,
    /** All of the account's regions. */
    readonly regions: string[],
  ) {}

  get region(): string {
    return this.context.region;
  }

  get account(): string {
    return this.context.identity.account;
  }

  get bulk(): boolean {
    return this.context.bulk;
  }

  in(region: string): Aws {
    return new Aws(this.clients, { ...this.context, region }, this.regions);
  }

  arn(service: string, resource: string): string {
    const scope = service === "s3" ? ":" : `${this.region}:${this.account}`;
    return `arn:${this.context.identity.partition}:${service}:${scope}:${resource}`;
  }

  /** Computes once for this sweep and region. */
  shared<T>(key: string, load: () => Promise<T>): Promise<T> {
    return this.context.memo(`${this.region} ${key}`, load);
  }

  call<S extends Service, A extends string>(service: S, action: A, input: Input<S, A>): Promise<Output<S, A>> {
    if (!isReadAction(action)) throw new Error(`A scan never writes: ${service}:${action}.`);
    const send = () => this.clients.send(service, action, input as object, this.region);
    return this.shared(`${service} ${action} ${JSON.stringify(input)}`, send) as Promise<Output<S, A>>;
  }

  /** Like `call`, but resolves to `undefined` when AWS says that the resource does not exist. */
  find<S extends Service, A extends string>(
    service: S,
    action: A,
    input: Input<S, A>,
  ): Promise<Output<S, A> | undefined> {
    return orAbsent(this.call(service, action, input));
  }

  async *pages<S extends Service, A extends string, T>(
    service: S,
    action: A,
    input: Input<S, A>,
    pick: (page: Output<S, A>) => T[] | undefined,
  ): AsyncGenerator<T[]> {
    const seen = new Set<string>();
    for (let cursor: object | undefined = {}; cursor;) {
      if (seen.has(JSON.stringify(cursor))) throw new CloudError(`${service}:${action} repeated a page.`, "error");
      seen.add(JSON.stringify(cursor));
      const page: Output<S, A> = await this.call(service, action, { ...(input as object), ...cursor } as Input<S, A>);
      yield pick(page) ?? [];
      cursor = nextPage(service, page as Record<string, unknown>);
    }
  }

  async all<S extends Service, A extends string, T>(
    service: S,
    action: A,
    input: Input<S, A>,
    pick: (page: Output<S, A>) => T[] | undefined,
  ): Promise<T[]> {
    return collect(this.pages(service, action, input, pick));
  }

  /**
   * In a bulk sweep, looks `id` up in an index that is built once. Gives `undefined` otherwise, or when the index
   * lacks it or could not be built: the caller then reads by id.
   */
  async indexed<T>(
    name: string,
    id: string,
    build: () => Promise<Iterable<readonly [string, T]>>,
  ): Promise<T | undefined> {
    if (!this.bulk) return undefined;
    const index = this.shared(`index ${name}`, async () => new Map(await build()));
    return (await index.catch(() => undefined))?.get(id);
  }

  /** Joins the ids that are asked for at about the same time into calls of `size`. */
  async batched<T>(name: string, size: number, id: string, load: (ids: string[]) => Promise<T>): Promise<T> {
    const open = await this.shared(
      `batch ${name}`,
      async () => ({}) as { batch?: { ids: string[]; reply: Promise<T> } },
    );
    if (!open.batch || open.batch.ids.length >= size) {
      const ids: string[] = [];
      const reply = new Promise((resolve) => setImmediate(resolve)).then(() => {
        if (open.batch?.ids === ids) open.batch = undefined;
        return load([...new Set(ids)]);
      });
      open.batch = { ids, reply };
    }
    open.batch.ids.push(id);
    return open.batch.reply;
  }
}

export function orAbsent<T>(reply: Promise<T>): Promise<T | undefined> {
  return reply.catch((error: unknown) => {
    if (isNotFound(error)) return undefined;
    throw error;
  });
}

export async function collect<T>(pages: AsyncIterable<T[]>): Promise<T[]> {
  const all: T[][] = [];
  for await (const page of pages) all.push(page);
  return all.flat();
}
