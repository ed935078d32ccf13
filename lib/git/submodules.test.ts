import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fakeSession, scanFake, stateOf } from "../../e2e/integration/scan/fake-stack";
import { removeTempFolders, tempFolder, tempRepository } from "../../e2e/support/folders";
import { loadConfiguration } from "../code/load";
import { withMirroredSubmodules } from "../code/modules/mirrored-tree";
import { copyTree } from "../readers/plan/copy-tree";
import { exitCodeOf } from "../report/summary";
import { openLocalCode } from "../stack/local/code";
import type { Planning } from "../surgery/plan/planning";
import { draftAccept } from "../surgery/remedies/code/accept";
import { syncMirror } from "./mirror";
import type { Remote } from "./remote";
import { resolveSubmoduleUrl } from "./submodules";

afterAll(removeTempFolders);

const LOGS = "module.shared.module.logs.aws_cloudwatch_log_group.app";
const logs = (days: number) => ({
  "main.tf": `resource "aws_cloudwatch_log_group" "app" {\n  retention_in_days = ${days}\n}\n`,
});
const local = (path: string): Remote => ({ config: { kind: "local", path } });
const ALLOW_FILES = ["-c", "protocol.file.allow=always"];

type Repository = Awaited<ReturnType<typeof tempRepository>>;

/** Commits a submodule without checking it out. */
async function pin(parent: Repository, path: string, url: string, commit: string) {
  await parent.write({ ".gitmodules": `[submodule "it"]\n\tpath = ${path}\n\turl = ${url}\n` });
  await parent.git("add", ".gitmodules");
  await parent.git("update-index", "--add", "--cacheinfo", `160000,${commit},${path}`);
  await parent.git("commit", "-qm", "Pin the module");
  await parent.git("checkout", "-q", "--", ".");
  return parent.git("rev-parse", "HEAD");
}

async function mirroredCode(path: string, remotes: Remote[]) {
  const cacheDir = await tempFolder();
  const own = await (await syncMirror(local(path), cacheDir)).tree("main");
  const tree = await withMirroredSubmodules(own, local(path), { cacheDir, remotes });
  return { configuration: await loadConfiguration(tree, ".") };
}

const scan = (code: unknown, days: number) =>
  scanFake(undefined, { [LOGS]: { retention_in_days: days } }, { app: { retention_in_days: days } }, { code });

describe("a module in a submodule of a submodule", () => {
  let [root, checkout, raised] = ["", "", ""];
  let remotes: Remote[];

  beforeAll(async () => {
    const inner = await tempRepository();
    const middle = await tempRepository({ "main.tf": 'module "logs" { source = "./logs" }\n' });
    const outer = await tempRepository();
    await outer.write({ "main.tf": 'module "shared" { source = "./vendor/shared" }\n' });
    await outer.git("add", "main.tf");
    for (const days of [7, 30]) {
      raised = await inner.commit(`Keep logs for ${days} days`, logs(days));
      const pinned = await pin(middle, "logs", `../${basename(inner.path)}`, raised);
      await pin(outer, "vendor/shared", `../${basename(middle.path)}`, pinned);
    }
    await inner.commit("Not pinned yet", logs(365));
    [root, checkout, remotes] = [outer.path, await tempFolder(), [local(inner.path), local(middle.path)]];
    await outer.git(...ALLOW_FILES, "clone", "-q", "--recurse-submodules", root, checkout);
  });

  test.each([
    ["a checkout", () => openLocalCode(checkout)],
    ["mirrors", () => mirroredCode(root, remotes)],
    ["a registered folder", () => mirroredCode(checkout, [])],
  ])("is read from %s, with its own blame and history", async (_, open) => {
    const code = await open();
    const { changes, report, evidence } = await scan(code, 7);
    const submodule = { path: "vendor/shared/logs", commit: raised };
    const origin = { file: "vendor/shared/logs/main.tf", line: 2, commit: raised, submodule };
    expect(changes).toMatchObject([{ declared: 30, cause: "unapplied", origin }]);
    expect(report.commits[raised]!.subject).toBe("Keep logs for 30 days");
    const diff = (await evidence()).diffs.find(({ commit }) => commit === raised);
    expect(diff).toMatchObject({ before: logs(7)["main.tf"], after: logs(30)["main.tf"] });
    expect((await scan(code, 1)).changes).toMatchObject([{ cause: "masked" }]);
    const copy = await copyTree(code.configuration, await tempFolder());
    expect(readFileSync(`${copy}/${origin.file}`, "utf8")).toBe(logs(30)["main.tf"]);
  });

  test.each([
    [/vendor\/shared is not checked out/, () => openLocalCode(root)],
    [/vendor\/shared\/logs could not be read: .* is not a registered/, () => mirroredCode(root, remotes.slice(1))],
  ])("is unchecked when %s", async (reason, open) => {
    const { first, report } = await scan(await open(), 30);
    expect(first).toMatchObject({ status: "unchecked", failed: true, reason: expect.stringMatching(reason) });
    expect(exitCodeOf(report)).toBe(1);
  });

  test("is not edited by Accept", async () => {
    const session = fakeSession({ app: { retention_in_days: 90 } });
    const connect = () => async () => ({ session, region: "eu-west-1" });
    const stack = { name: "app", code: () => openLocalCode(checkout), connect };
    const planning = { id: "plan", stack, state: stateOf({ [LOGS]: { retention_in_days: 30 } }) };
    await expect(draftAccept(planning as unknown as Planning, [{ target: LOGS }])).rejects.toThrow(
      /is in the git submodule vendor\/shared\/logs, which is another repository/,
    );
  });
});

test("a file in a submodule that is not at hand is unknown, not absent", async () => {
  const outer = await tempRepository({
    "main.tf": 'resource "aws_sqs_queue" "all" { for_each = fileset("queues", "*.json") }\n',
  });
  await pin(outer, "queues", "../queues", "1".repeat(40));
  const { report } = await scanFake(outer.path, {}, {});
  expect(report.diagnostics).toMatchObject([{ severity: "error", message: expect.stringMatching(/not checked out/) }]);
});

test("a token goes only to the host that it is for, and a remote that refuses is unchecked", async ({
  onTestFinished,
}) => {
  const seen: string[] = [];
  const [own, other] = await Promise.all(
    ["own", "other"].map(async (name) => {
      const server = createServer(({ headers: { authorization } }, response) => {
        if (authorization) seen.push(`${name} ${atob(authorization.slice("Basic ".length))}`);
        response.writeHead(401, { "www-authenticate": "Basic" }).end();
      });
      onTestFinished(() => void server.close());
      await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    }),
  );
  const registered: Remote = { config: { kind: "https", url: `${own}/acme/infra.git` }, secrets: { token: "secret" } };
  const outer = await tempRepository({ "main.tf": 'module "shared" { source = "./shared" }\n' });
  for (const host of [other, own]) {
    await pin(outer, "shared", `${host}/acme/modules.git`, "1".repeat(40));
    const { first } = await scan(await mirroredCode(outer.path, [registered]), 7);
    expect(first).toMatchObject({ status: "unchecked", failed: true });
  }
  expect([...new Set(seen)]).toEqual(["own x-access-token:secret"]);
});

test.each([
  ["../modules.git", "https://github.com/acme/infra.git", "https://github.com/acme/modules.git"],
  ["../../other/modules", "git@github.com:acme/infra.git", "git@github.com:other/modules"],
  ["./inner", "ssh://git@host:2222/acme/infra/", "ssh://git@host:2222/acme/infra/inner"],
  ["../../../../elsewhere.example/x", "https://host/acme/infra", "https://host/elsewhere.example/x"],
  ["../modules", undefined, undefined],
])("%s beside %s is %s", (url, parent, expected) => {
  expect(resolveSubmoduleUrl(url, parent)).toBe(expected);
});
