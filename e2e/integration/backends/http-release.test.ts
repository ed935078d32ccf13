import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../../lib/backends/backend";
import { sourceFromBlock } from "../../../lib/backends/block/state-source";
import { serve } from "./servers/serve";

test("unlocking again after a lost reply leaves the next holder's lock, even where any id would free it", async () => {
  let holder: Buffer | undefined;
  const theirs = Buffer.from('{"ID":"theirs"}');
  const server = await serve(({ method, body }) => {
    if (method === "LOCK") return holder ? [423, holder] : ((holder = body), [200]);
    holder = holder === theirs ? undefined : theirs;
    return [502];
  });
  onTestFinished(server.stop);
  const block = { type: "http", config: { address: server.url, lock_address: server.url } };
  const locked = await (await openStore(sourceFromBlock(block, { dir: "/" }))).lock({ ID: "ours" });
  await expect(locked.release()).rejects.toThrow("502");
  await locked.release();
  expect(holder).toBe(theirs);
});

test("the headers of an OpenTofu block go with each request", async () => {
  const server = await serve(({ headers }) => (headers["x-api-key"] === "a: b" ? [200, Buffer.from("{}")] : [401]));
  onTestFinished(server.stop);
  const block = { type: "http", config: { address: server.url, headers: { "X-Api-Key": "a: b" } } };
  const store = await openStore(sourceFromBlock(block, { dir: "/" }));
  expect(String((await store.read())!.bytes)).toBe("{}");
});
