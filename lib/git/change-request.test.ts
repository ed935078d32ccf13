import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { githubApi, openChangeRequest } from "./change-request";
import { forgeOf } from "./web-url";

const proposal = { branch: "suture/accept", title: "Accept", body: "/merge\n@everyone" };
const text = "    /merge\n    @everyone";

async function startForge(link: string) {
  const opened = [];
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== "Bearer token") return void response.writeHead(401).end("{}");
    const page = { [link]: "https://forge.example/1" };
    if (request.method === "POST") opened.push({ path: request.url, body: await json(request) });
    response.end(JSON.stringify(request.method === "POST" ? page : opened.map(() => page)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { opened, origin: `http://127.0.0.1:${server.address().port}` };
}

test.each([
  ["github", "html_url", "/api/v3/repos/acme/infra/pulls", { head: "suture/accept", base: "main", body: text }],
  [
    "gitlab",
    "web_url",
    "/api/v4/projects/acme%2Finfra/merge_requests",
    { source_branch: "suture/accept", target_branch: "main", description: text },
  ],
])("a request on %s is opened once, with its text inert", async (kind, link, path, body) => {
  const { opened, origin } = await startForge(link);
  const target = { forge: { kind, origin, project: "acme/infra" }, token: "token", base: "main" };
  for (let run = 0; run < 2; run++) expect(await openChangeRequest(target, proposal)).toBe("https://forge.example/1");
  expect(opened).toMatchObject([{ path, body }]);
  await expect(openChangeRequest({ ...target, token: "wrong" }, proposal)).rejects.toThrow("answered 401");
});

test.each([
  ["https://acme.ghe.com/acme/infra.git", "https://api.acme.ghe.com"],
  ["ssh://git@ssh.github.com:443/acme/infra.git", "https://api.github.com"],
  ["git@github.example.com:acme/infra.git", "https://github.example.com/api/v3"],
])("the API for %s is at %s", (remote, api) => expect(githubApi(forgeOf(remote)!)).toBe(api));
