import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { create } from "tar";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { loadConfiguration } from "../../../lib/code/load";
import { moduleFetcher } from "../../../lib/code/modules/fetch";
import { openFolder } from "../../../lib/git/folder-tree";
import { requireRef, syncMirror, testRemote } from "../../../lib/git/mirror";
import { commitUrl, lineUrl } from "../../../lib/git/web-url";
import { onLoopback, tempFolder, tempRepository, terraformIn } from "../../support";

const TOKEN = "planted-token";
const code = (release: string) => ({
  "modules/app/main.tf": `resource "terraform_data" "this" { input = "${release}" }`,
});

let repository, origin, archive;
const requests: string[] = [];

/** Git's smart HTTP under /git, for the holder of the token, and the module registry protocol beside it. */
const server = createServer(async (request, response) => {
  const { pathname, search } = new URL(request.url!, origin);
  const body = Buffer.concat(await request.toArray());
  requests.push(pathname);
  if (pathname.startsWith("/git/")) {
    const given = Buffer.from(request.headers.authorization?.slice(6) ?? "", "base64").toString();
    if (!given.endsWith(`:${TOKEN}`)) return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    if (!pathname.startsWith("/git/infra.git/")) return response.writeHead(404).end();
    const env = {
      PATH: process.env.PATH,
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_TRANSLATED: pathname.replace("/git/infra.git", `${repository.path}/.git`),
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
    };
    const reply = execFileSync("git", ["http-backend"], { env, input: body });
    response.setHeader("content-type", /Content-Type: (\S+)/.exec(reply.toString())![1]!);
    return response.end(reply.subarray(reply.indexOf("\r\n\r\n") + 4));
  }
  const [, version] = /([\d.]+)\/download$/.exec(pathname) ?? [];
  const address = version === "1.1.0" ? "/archive.tar.gz" : `git::${origin}/git/infra.git?ref=v${version}`;
  if (version) return response.writeHead(204, { "x-terraform-get": address }).end();
  if (pathname === "/archive.tar.gz") return response.end(archive);
  const versions = ["1.0.0", "1.1.0", "2.0.0"].map((version) => ({ version }));
  response.end(JSON.stringify({ "modules.v1": "/v1/modules/", modules: [{ versions }] }));
});

beforeAll(async () => {
  repository = await tempRepository(code("one"));
  await repository.git("tag", "v1.0.0");
  await repository.commit("Release two", code("two"));
  archive = await create({ gzip: true, cwd: await tempFolder(code("archived")) }, ["."]).concat();
  origin = (await onLoopback(server)).url;
});
afterAll(() => void server.close());

const remote = (token?: string, url = `${origin}/git/infra.git`) => ({
  config: { kind: "https" as const, url },
  secrets: { token },
});

test("a connection test names what is wrong, without the token", async () => {
  const problem = (...args: Parameters<typeof testRemote>) => testRemote(...args).catch((error) => error.message);
  expect(await testRemote(remote(TOKEN))).toEqual({
    defaultBranch: "main",
    branches: ["main"],
    tags: ["v1.0.0"],
  });
  expect(await problem(remote())).toContain("it needs a token");
  expect(await problem(remote("wrong"))).toContain("the token was refused");
  expect(await problem(remote(TOKEN, `${origin}/git/other.git`))).toContain("no such repository");
  const check = async (ref: string) =>
    requireRef(remote(TOKEN), await testRemote(remote(TOKEN)), ref, await tempFolder());
  for (const ref of ["master", "20261225"])
    await expect(check(ref)).rejects.toThrow(`no branch or tag "${ref}". Its branches include main`);
  for (const ref of ["v1.0.0", await repository.commit("Pin", { "pin.txt": "x" })])
    await expect(check(ref)).resolves.toBeUndefined();
  // Our own end of an open connection: nothing listens on its port, and no other test can take it.
  const held = connect(Number(new URL(origin).port), "127.0.0.1");
  onTestFinished(() => void held.destroy());
  await once(held, "connect");
  expect(await problem(remote(TOKEN, `http://127.0.0.1:${held.localPort}/x.git`))).toContain("does not answer");
  expect(await problem({ config: { kind: "local", path: await tempFolder() } })).toContain("not a git repository");
});

test("a mirror follows its remote, keeps no token, and exports a commit", async () => {
  const [cache, copy] = [await tempFolder(), await tempFolder()];
  await syncMirror(remote(TOKEN), cache);
  const head = await repository.commit("Add a note", { "note.txt": "x" });
  const mirror = await syncMirror(remote(TOKEN), cache);
  expect(await mirror.resolve()).toBe(head);
  expect((await mirror.commitInfo([head]))[head]).toMatchObject({ subject: "Add a note", author: "Platform team" });
  expect(readFileSync(`${mirror.gitDir}/config`, "utf8")).not.toContain(TOKEN);
  await mirror.exportCommit("v1.0.0", copy);
  expect([existsSync(`${copy}/modules/app/main.tf`), existsSync(`${copy}/note.txt`)]).toEqual([true, false]);
  expect(commitUrl("git@github.com:acme/infra.git", "abc")).toBe("https://github.com/acme/infra/commit/abc");
  expect(lineUrl("https://gitlab.com/a/b/c", "abc", "x y.tf", 3)).toBe(
    "https://gitlab.com/a/b/c/-/blob/abc/x%20y.tf#L3",
  );
});

async function releases(folder: string, fetchModule?) {
  const { tree, dir } = await openFolder(folder);
  const { resources } = await (await loadConfiguration(tree, dir, { fetchModule })).evaluate();
  return [...resources.values()].map((resource: any) => resource.get(["input"]).value);
}

test("git and registry modules are fetched at their versions, and fixed versions only once", async () => {
  const registry = `source = "${origin.slice(7)}/acme/app/aws//modules/app"`;
  const calls = [
    `source = "git::${origin}/git/infra.git//modules/app?ref=v1.0.0"`,
    `${registry}\nversion = "1.0.0"`,
    `${registry}\nversion = "~> 1.0"`,
  ];
  const folder = await tempFolder({ "main.tf": calls.map((call, at) => `module "m${at}" {\n${call}\n}`).join("\n") });
  const options = { cacheDir: await tempFolder(), remotes: [remote(TOKEN)] };
  expect(await releases(folder, moduleFetcher(options))).toEqual(["one", "one", "archived"]);
  requests.length = 0;
  expect(await releases(folder, moduleFetcher(options))).toEqual(["one", "one", "archived"]);
  expect(requests).toEqual(["/.well-known/terraform.json", "/v1/modules/acme/app/aws/versions"]);
  await expect(moduleFetcher(options)(`git::file://${repository.path}`)).rejects.toThrow("not a registered repository");
});

test("modules that Terraform installed are used while they match the code", async () => {
  const call = (ref: string) => ({
    "main.tf": `module "m" { source = "git::file://${repository.path}//modules/app?ref=${ref}" }`,
  });
  const project = await tempRepository(call("v1.0.0"));
  await terraformIn(project.path).init();
  expect(await releases(project.path)).toEqual(["one"]);
  await project.write(call("main"));
  expect(await releases(project.path)).toEqual([]);
});
