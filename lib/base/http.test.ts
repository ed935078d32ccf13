import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { request } from "./http";

async function serve(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test.each([
  ["GET", 503, 4],
  ["POST", 503, 1],
  ["POST", 429, 4],
  ["GET", 404, 1],
])("a %s that gets %i is sent %i times", async (method, status, times) => {
  let calls = 0;
  const url = await serve((_, response) => (calls++, response.writeHead(status, { "retry-after": "0.001" }).end()));
  expect([(await request(url, { method })).status, calls]).toEqual([status, times]);
});

test("credentials follow a redirect within their origin only, and a write follows none", async () => {
  const echo: RequestListener = ({ headers }, response) => response.end(headers.authorization ?? "none");
  const other = await serve(echo);
  const url = await serve((incoming, response) =>
    incoming.url === "/"
      ? echo(incoming, response)
      : response.writeHead(307, { location: incoming.url === "/away" ? other : "/" }).end(),
  );
  const headers = { authorization: "token" };
  expect(String((await request(`${url}/near`, { headers })).body)).toBe("token");
  expect(String((await request(`${url}/away`, { headers })).body)).toBe("none");
  expect((await request(`${url}/near`, { method: "POST" })).status).toBe(307);
});

test("a reply that is too large or cut short is refused, and the address's secret part is not quoted", async () => {
  const url = await serve((incoming, response) => {
    if (incoming.url === "/secret") return response.destroy();
    response
      .writeHead(200, { "content-length": 2 * 1024 * 1024 })
      .write("{", () => incoming.url === "/cut" && response.destroy());
  });
  await expect(request(url, { maxBytes: 1024 * 1024 })).rejects.toThrow("is larger than the limit of 1 MB.");
  await expect(request(`${url}/cut`)).rejects.toThrow("did not arrive whole");
  await expect(request(`${url}/secret`)).rejects.toThrow(
    /^Cannot reach 127.0.0.1:\d+: the connection was cut. [\w .]+$/,
  );
});
