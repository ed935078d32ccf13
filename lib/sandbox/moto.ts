import { AssumeRoleCommand, STSClient } from "@aws-sdk/client-sts";
import { request } from "../base/http";
import { type AccessKeys, emulatorEnvironment, sealedEnvironment } from "./environment";
import { answers, type Environment, freePort, startService } from "./processes";
import { requireProgram } from "./tools";

/** The account that moto gives to any key that it did not issue. */
export const MOTO_ACCOUNT = "123456789012";

export interface ClientConfig {
  endpoint: string;
  region: string;
  credentials: AccessKeys;
  forcePathStyle: true;
}

export interface Moto {
  url: string;
  /** A whole environment for Terraform or `suture`, as the default account in us-east-1. */
  env: Environment;
  /** Settings for any AWS SDK client. */
  config(region?: string, keys?: AccessKeys): ClientConfig;
  /** Issues keys that act in another account. */
  keysFor(account: string): Promise<AccessKeys>;
  /** Forgets every resource and every issued key. */
  reset(): Promise<void>;
  stop(): Promise<void>;
}

const DEFAULT_KEYS: AccessKeys = { accessKeyId: "sandbox", secretAccessKey: "sandbox" };

/** Starts moto, an AWS emulator, on loopback. `settings` are its own `MOTO_*` variables. */
export async function startMoto(options: { port?: number; settings?: Environment } = {}): Promise<Moto> {
  const port = options.port ?? (await freePort());
  const url = `http://127.0.0.1:${port}`;
  const service = await startService(requireProgram("moto_server"), ["-H", "127.0.0.1", "-p", String(port)], {
    env: { ...sealedEnvironment(), MOTO_PORT: String(port), ...options.settings },
    isReady: () => answers(`${url}/moto-api/data.json`),
  });
  return motoAt(url, service.stop);
}

export function motoAt(url: string, stop: Moto["stop"]): Moto {
  const config = (region = "us-east-1", credentials = DEFAULT_KEYS): ClientConfig => ({
    endpoint: url,
    region,
    credentials: { ...credentials },
    forcePathStyle: true,
  });
  return {
    url,
    env: emulatorEnvironment(url, DEFAULT_KEYS),
    config,
    keysFor: (account) => issueKeys(config(), account),
    reset: async () => void (await request(`${url}/moto-api/reset`, { method: "POST" })),
    stop,
  };
}

/** moto lets anyone assume any role, and knows the account by the key's id alone, for as long as it runs. */
async function issueKeys(config: ClientConfig, account: string): Promise<AccessKeys> {
  const role = { RoleArn: `arn:aws:iam::${account}:role/suture`, RoleSessionName: "suture" };
  const { Credentials } = await new STSClient(config).send(new AssumeRoleCommand(role));
  return { accessKeyId: Credentials!.AccessKeyId!, secretAccessKey: Credentials!.SecretAccessKey! };
}
