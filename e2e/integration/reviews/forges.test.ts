import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { createCommit, publishBranch } from "../../../lib/git/branch";
import { openChangeRequest, openForge } from "../../../lib/git/change-request";
import type { ForgeClient } from "../../../lib/git/forge/types";
import { syncMirror } from "../../../lib/git/mirror";
import { BOT_ID } from "../../../lib/sandbox/forge/project";
import { type LoopbackForge, startForge } from "../../../lib/sandbox/forge/server";
import { tempFolder, tempRepository } from "../../support";
import { checkedAgainstGitHub } from "./github-description";

describe.each(["github", "gitlab"] as const)("the client of %s", (kind) => {
  const faults: string[] = [];
  let hosted: LoopbackForge;
  let client: ForgeClient;
  let head: string;
  beforeEach(async () => {
    const repository = await tempRepository({ "main.tf": "" });
    await repository.git("branch", "suture/accept");
    head = await repository.git("rev-parse", "HEAD");
    hosted = await startForge(kind, repository, kind === "github" ? checkedAgainstGitHub(faults) : undefined);
    client = await openForge({ ...hosted, attempts: 1 });
  });
  afterEach(async () => {
    await hosted.server.stop();
    expect(faults.splice(0)).toEqual([]);
  });

  test("opens a request once, with its text inert, and does not take a fork's for its own", async () => {
    await hosted.open({ title: "Theirs", branch: "suture/accept", isFork: true, head });
    const target = { forge: hosted.forge, token: hosted.token, base: "main" };
    const proposal = { branch: "suture/accept", title: "Accept", body: "/merge\n@everyone" };
    for (let run = 0; run < 2; run++) expect(await openChangeRequest(target, proposal)).toMatch(/^http:.*\/2$/);
    expect(hosted.requests.slice(1)).toMatchObject([{ ...proposal, base: "main", body: "    /merge\n    @everyone" }]);
    expect(await client.openRequests()).toMatchObject([
      { number: 1, isFork: true, author: "developer" },
      { number: 2, isFork: false, head, base: "main", branch: "suture/accept", state: "open" },
    ]);
    await expect(openChangeRequest({ ...target, token: "wrong" }, proposal)).rejects.toThrow(
      /not opened.*answered 401/,
    );

    for (const state of ["merged", "closed"] as const) {
      hosted.requests[1].state = state;
      expect(await client.request(2)).toMatchObject({ state });
    }
    expect(await client.openRequests()).toHaveLength(1);
  });

  test("writes comments and statuses, and reads past the first page", async () => {
    const request = await client.request((await hosted.open({ title: "Ours", branch: "suture/accept" })).number);
    for (let count = 0; count < 100; count++) hosted.comment(1, 5, "Looks good");
    const id = await client.addComment(1, "First");
    await client.editComment(1, id, "Second");
    expect((await client.comments(1)).slice(100)).toEqual([{ id, authorId: BOT_ID, body: "Second" }]);
    expect(await client.userId()).toBe(BOT_ID);
    await expect(client.editComment(1, "1", "Gone")).rejects.toMatchObject({ code: "not-found" });

    const status = { name: "suture", description: "Why", url: "https://suture.example/1" };
    for (const state of ["pending", "pending", "failure"] as const)
      await client.setStatus(request, { ...status, state });
    expect(hosted.statuses.at(-1)).toEqual({
      sha: head,
      description: "Why",
      target_url: status.url,
      ...(kind === "github"
        ? { state: "failure", context: "suture" }
        : { state: "failed", name: "suture", pipeline_id: 101, ref: "refs/merge-requests/1/head" }),
    });
  });

  test("takes only a private project for private", async () => {
    const answers = [];
    for (hosted.visibility of ["private", "internal", "public"] as const) answers.push(await client.isPrivate());
    expect(answers).toEqual([true, false, false]);
  });

  test("tells a rate limit, with its end, from a refusal", async () => {
    const reset = Math.floor(Date.now() / 1000) + 1800;
    const minutesAfter = async (reply: object) => {
      hosted.server.intercept = () => ({ body: {}, ...reply });
      const before = Date.now();
      const error = await client.openRequests().catch((thrown) => thrown);
      return error.until ? Math.round((error.until - before) / 600_000) * 10 : error.code;
    };
    const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(reset) };
    expect(await minutesAfter({ status: 403, headers: spent })).toBe(30);
    expect(await minutesAfter({ status: 429, headers: { "retry-after": "1200" } })).toBe(20);
    expect(await minutesAfter({ status: 403, body: { message: "You have exceeded a secondary rate limit" } })).toBe(0);
    expect(await minutesAfter({ status: 403, headers: { ...spent, "x-ratelimit-remaining": "9" } })).toBe("forbidden");
    expect(await minutesAfter({ status: 200, body: "Sign in" })).toBe("unavailable");
  });
});

test("a commit goes onto an existing branch only while that is at its parent", async () => {
  const [remote, author] = [await tempRepository({ "main.tf": "" }), { name: "Suture", email: "suture@localhost" }];
  const [first, parent] = [await remote.git("rev-parse", "HEAD"), await remote.commit("Second")];
  const mirror = await syncMirror({ config: { kind: "local", path: remote.path } }, await tempFolder());
  const commit = await createCommit(mirror, { parent, files: { "a.tf": "" }, message: "A", author, date: new Date() });
  const push = () => publishBranch(mirror, { author, push: { url: remote.path } }, "feature", commit, parent);

  await expect(push(), "when it was deleted").rejects.toThrow("refused");
  await remote.git("branch", "feature", first);
  await expect(push(), "when it was wound back").rejects.toThrow("refused");
  await remote.git("branch", "-f", "feature", await remote.commit("Third"));
  await expect(push(), "when it has gone ahead").rejects.toThrow("refused");
  await remote.git("branch", "-f", "feature", parent);
  await push();
  expect(await remote.git("rev-parse", "feature")).toBe(commit);
});

test("the check against GitHub's description notices a wrong call, field, value and reply", () => {
  const faults: string[] = [];
  const check = (path: string, body: object, reply: object = {}) =>
    checkedAgainstGitHub(faults)(
      { method: "POST", path: `/api/v3/repos/a/b/${path}`, query: new URLSearchParams(), body },
      { status: 201, body: reply },
    );
  check("statuses/abc", { state: "success" });
  expect(faults).toEqual([]);
  check("status/abc", { state: "success" });
  check("statuses/abc", { state: "success", name: "suture" });
  check("statuses/abc", { state: "failed" });
  check("statuses/abc", { state: "success" }, { id: "text" });
  expect(faults).toHaveLength(4);
});
