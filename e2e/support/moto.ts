import { motoAt, startMoto as startOwn } from "../../lib/sandbox/moto";

/** An empty moto. In an integration test it is borrowed from shared-motos.ts, unless it needs `options`. */
export async function startMoto(options?: Parameters<typeof startOwn>[0]) {
  const lender = process.env.SUTURE_TEST_MOTOS;
  if (!lender || options) return startOwn(options);
  async function ask(body: { returned?: string }) {
    const response = await fetch(lender!, { method: "POST", body: JSON.stringify(body) });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  }
  const url = await ask({});
  let returning: Promise<unknown> | undefined;
  // Returned twice, it could be lent to two files at once.
  return motoAt(url, async () => void (await (returning ??= ask({ returned: url }))));
}
