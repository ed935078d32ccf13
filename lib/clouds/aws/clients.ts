import { getOrAdd } from "../../base/maps";
import type { Access, AccountSecrets, ConfigOf } from "../account";
import type { Transport } from "../transport";
import { awsClientConfig, hasCustomEndpoint, type AwsKeys } from "./client-config";
import { toCloudError } from "./errors";
import { globalRegion } from "./partition";
import { GLOBAL_SERVICES, SDKS, limitsOf, type Service } from "./services";

interface SdkClient {
  config: { credentials(options?: { forceRefresh: boolean }): Promise<AwsKeys> };
  send(command: unknown): Promise<Record<string, unknown>>;
}

/** The command's bundle holds a client's reads alone, and `whole` loads the rest: see `scripts/slim-sdks.js`. */
type SdkModule = Record<string, new (input: object) => SdkClient> & { whole?(): Promise<SdkModule> };

const RENEW_KEYS_MS = 10 * 60_000;
/** The transport retries, so that every attempt is counted and rate limited. This costs less than `maxAttempts: 1`. */
const ONE_TRY = { retry: (next: (call: unknown) => unknown, call: unknown) => next(call) };

export function isReadAction(action: string): boolean {
  return /^(Describe|Get|List|Lookup)/.test(action);
}

/** One account's SDK clients, made as they are needed. All share the credentials that the first one resolved. */
export class AwsClients {
  /** Set once known, so that rate limits are the account's. */
  account = "";
  private readonly clients = new Map<string, Promise<SdkClient>>();
  private first?: Promise<SdkClient>;

  constructor(
    private readonly config: ConfigOf<"aws">,
    private readonly secrets: AccountSecrets | undefined,
    private readonly access: Access,
    private readonly transport: Transport,
  ) {}

  async send(service: Service, action: string, input: object, wanted: string): Promise<Record<string, unknown>> {
    const home = this.config.regions[0]!;
    const region = GLOBAL_SERVICES.includes(service) ? globalRegion(home, service) : wanted || home;
    const sdk = await load(service, action);
    const client = await this.client(sdk, service, region);
    const Command = sdk[`${action}Command`];
    if (!Command) throw new Error(`${service} has no action ${action}.`);
    const options = { key: `aws:${this.account}:${region}:${service}`, ...limitsOf(service) };
    // Starting an instance twice does no harm, and leaving it stopped does.
    const write = !isReadAction(action) && action !== "StartInstances";
    return this.transport.send({ ...options, write }, () =>
      client.send(new Command(input)).catch((error: unknown) => {
        throw toCloudError(error, service, action, region);
      }),
    );
  }

  /** The keys that the clients sign with, once one has been made. A provider is not started on keys about to end. */
  async keys(): Promise<AwsKeys> {
    const { config } = await this.first!;
    const keys = await config.credentials();
    const isEnding = keys.expiration && keys.expiration.getTime() - Date.now() < RENEW_KEYS_MS;
    return isEnding ? config.credentials({ forceRefresh: true }) : keys;
  }

  private client(sdk: SdkModule, service: Service, region: string): Promise<SdkClient> {
    const key = `${service} ${region} ${"whole" in sdk}`;
    if (!this.clients.has(key)) {
      const client = this.create(sdk, service, region, this.first);
      this.first ??= client;
      this.clients.set(key, client);
    }
    return this.clients.get(key)!;
  }

  private async create(
    sdk: SdkModule,
    service: Service,
    region: string,
    first?: Promise<SdkClient>,
  ): Promise<SdkClient> {
    const { endpoint, fips } = this.config;
    const [auth, secret] = [this.config[this.access]!, this.secrets?.[this.access]];
    const config = await awsClientConfig({ auth, secret, region, endpoint, fips });
    const Client = sdk[Object.keys(sdk).find((name) => /^[A-Z]\w+Client$/.test(name))!]!;
    return new Client({
      ...config,
      ...(first && { credentials: (await first).config.credentials }),
      retryStrategy: ONE_TRY,
      cacheMiddleware: true,
      ...(service === "s3" && { forcePathStyle: hasCustomEndpoint(endpoint), followRegionRedirects: true }),
      // A queue's URL comes from the state, which must not choose where signed requests go.
      ...(service === "sqs" && { useQueueUrlAsEndpoint: false }),
    });
  }
}

// Each `import()` resolves its path again, and a scan makes thousands of calls.
const loaded = new Map<Service, Promise<unknown>>();

async function load(service: Service, action: string): Promise<SdkModule> {
  const sdk = (await getOrAdd(loaded, service, SDKS[service])) as SdkModule;
  return `${action}Command` in sdk ? sdk : (sdk.whole?.() ?? sdk);
}
