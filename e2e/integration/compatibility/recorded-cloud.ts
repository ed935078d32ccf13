import pLimit from "p-limit";
import { emulatorEnvironment, isWrite, startMoto, startProxy } from "../../support";

export interface RecordedCall {
  method: string;
  path: string;
  headers: Record<string, string>;
  body: string;
}

export const KEYS = { accessKeyId: "example", secretAccessKey: "example-secret-key" };

const KEPT_HEADER = /^(authorization|content-(type|encoding)|x-amz-.*)$/;

/**
 * An AWS that can be rebuilt without Terraform, by sending the calls that built it again. moto is seeded before each
 * one, so that it gives out the same ids.
 */
export async function startRecordedCloud() {
  const moto = await startMoto({ settings: { MOTO_EC2_LOAD_DEFAULT_AMIS: "false" } });
  const proxy = await startProxy(moto.url);
  const seed = (index: number) => fetch(`${moto.url}/moto-api/seed?a=${index}`, { method: "POST" });
  return {
    url: proxy.url,
    env: emulatorEnvironment(proxy.url, KEYS),
    config: { ...moto.config("us-east-1", KEYS), endpoint: proxy.url },

    async record(work: () => Promise<unknown>) {
      const calls: RecordedCall[] = [];
      const services = new Set<string | undefined>();
      const inTurn = pLimit(1);
      proxy.intercept = (call, forward) =>
        inTurn(async () => {
          // A service's first call makes its defaults, such as the default VPC.
          if (isWrite(call) || !services.has(call.service)) {
            const headers = Object.entries(call.headers).filter(([name]) => KEPT_HEADER.test(name));
            const { pathname, search } = new URL(call.path, proxy.url);
            await seed(calls.length);
            calls.push({
              method: call.method,
              path: pathname + search,
              headers: Object.fromEntries(headers) as Record<string, string>,
              body: call.body,
            });
          }
          services.add(call.service);
          return forward();
        });
      await work().finally(() => (proxy.intercept = undefined));
      return calls;
    },

    async replay(calls: RecordedCall[]) {
      await moto.reset();
      for (const [index, { path, body, ...call }] of calls.entries()) {
        await seed(index);
        await (await fetch(moto.url + path, { ...call, body: body || undefined })).arrayBuffer();
      }
    },

    stop: () => Promise.all([proxy.stop(), moto.stop()]),
  };
}

export type RecordedCloud = Awaited<ReturnType<typeof startRecordedCloud>>;
