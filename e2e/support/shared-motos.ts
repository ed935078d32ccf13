/** Vitest's global setup: lends motos to the test files. Each new one takes seconds to load its services. */
import { serveJson } from "../../lib/sandbox/json-server";
import { type Moto, startMoto } from "../../lib/sandbox/moto";

export default async function setup() {
  const started: Moto[] = [];
  const idle = new Set<Moto>();

  async function lend() {
    const [used] = idle;
    if (!used) return started[started.push(await startMoto()) - 1]!;
    idle.delete(used);
    await used.reset();
    return used;
  }

  const server = await serveJson(async ({ body: { returned } }) => {
    if (returned) idle.add(started.find(({ url }) => url === returned)!);
    // A busy client could otherwise ask again just as its idle connection is closed.
    return { headers: { connection: "close" }, text: returned ? "Returned" : (await lend()).url };
  });
  process.env.SUTURE_TEST_MOTOS = server.url;
  return async () => void (await Promise.all([server, ...started].map((each) => each.stop())));
}
