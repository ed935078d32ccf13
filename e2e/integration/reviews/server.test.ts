import { execFileSync } from "node:child_process";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { BOT_ID } from "../../../lib/sandbox/forge/project";
import { SYSTEM } from "../../../lib/server/access/roles";
import { exportConfiguration } from "../../../lib/server/configuration/export";
import { importConfiguration } from "../../../lib/server/configuration/import";
import { handlePush } from "../../../lib/server/http/push-hook";
import { JOBS } from "../../../lib/server/jobs/all";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { pruneHistory } from "../../../lib/server/schedule/retention";
import { type Moto, startMoto } from "../../support";
import { accountAt } from "../server/accounts";
import { addUser, everythingStored, onPostgres, onSqlite, runDue } from "../server/installation";
import { ADDRESS, type ReviewedEstate, reviewedEstate } from "./estate";

let moto: Moto;
let estate: ReviewedEstate;
beforeAll(async () => void (moto = await startMoto()));
afterAll(() => moto?.stop());
afterEach(async () => {
  await estate.stop();
  expect(estate.faults).toEqual([]);
});

const job = (name: string) => JOBS.find((each) => each.name === name)!;
const scan = () => job("scan").run(estate.ids.stack, new AbortController().signal);
const rescan = () => use.queueScan(SYSTEM, { stackId: estate.ids.stack }).then(scan);
const configure = (settings: object) =>
  use.saveReviewSettings(SYSTEM, { id: estate.ids.repository, enabled: true, ...settings });
const deliver = async (request = estate.webhook()) => (await handlePush(request, estate.ids.repository)).json();
const listed = async (actor = SYSTEM, state: "open" | "ended" = "open") =>
  (await use.reviews(actor, { repositoryId: estate.ids.repository, state })).items;
const finding = async () => (await use.findings(SYSTEM, { stack: estate.ids.stack })).items[0];
const writes = () => estate.hosted.server.requests.filter(({ method }) => method !== "GET");

async function work() {
  await runDue(job("forge-poll"));
  await runDue(job("request-review"));
}

/** In place of the wait for the next poll. */
async function poll() {
  await db().forgePoll.updateMany({ data: { dueAt: new Date(0) } });
  await work();
}

/** A scanned stack with a hotfix, and a request that does not touch it. */
async function hotfixAndRequest(kind: "github" | "gitlab", { isScanned = true } = {}) {
  await use.saveAccount(SYSTEM, { ...accountAt(moto.url), name: "main" });
  estate = await reviewedEstate(kind, moto.config(), (name, input) => use[name](SYSTEM, input));
  if (!isScanned) await scan();
  await estate.setDays(731);
  if (isScanned) await scan();
  await estate.push("feature");
  return estate.hosted.open({ title: "Add an output", branch: "feature" });
}

async function draftAccept() {
  const { id } = await finding();
  const [request] = await use.findingReviews(SYSTEM, { id });
  const { items } = await use.planRepairs(SYSTEM, { findingIds: [id], kind: "accept", reviewId: request.id });
  await runDue(job("surgery-plan"));
  return use.surgery(SYSTEM, { id: items[0].id });
}

async function carryOut({ id, hash }: { id: string; hash: string | null }) {
  await use.requestSurgery(SYSTEM, { id, hash: hash! });
  await use.approveSurgery(SYSTEM, { id, hash: hash! });
  await runDue(job("surgery"));
  return use.surgery(SYSTEM, { id });
}

onPostgres("a merge request on GitLab", () => {
  test("is warned of a hotfix, takes the Accept, turns clean, and ends", async () => {
    const request = await hotfixAndRequest("gitlab", { isScanned: false });
    const { hosted, repository } = estate;
    expect(await deliver()).toEqual({ queued: 0, review: false });
    await work();
    expect(hosted.server.requests).toEqual([]);

    await configure({ blocks: true });
    await work();
    expect(hosted.comments).toHaveLength(1);
    expect(hosted.comments[0].body).toMatch(/would undo 1 live change[^]*Live: `731`, after an apply: `7`/);
    expect(hosted.statuses.map(({ state }) => state)).toEqual(["pending", "failed"]);

    // The review saw the drift first. The scan that it starts gives the finding, and then all is quiet.
    await scan();
    await work();
    const { id } = await finding();
    expect(hosted.comments[0].body).toContain(`/findings/${id}`);
    expect(await use.findingReviews(SYSTEM, { id })).toMatchObject([
      { number: 1, effect: "undoes", takesCommit: true },
    ]);
    await rescan();
    expect(await job("request-review").due()).toEqual([]);
    expect(await job("scan").due()).not.toContain(estate.ids.stack);

    const [main, before] = [await repository.git("rev-parse", "main"), request.head];
    expect(await carryOut(await draftAccept())).toMatchObject({ status: "succeeded", branch: "feature" });
    expect(await repository.git("rev-parse", "main", "feature^")).toBe(`${main}\n${before}`);
    expect(await repository.git("show", "feature:orders/main.tf")).toContain("retention_in_days = 731");
    await work();
    expect(hosted.requests).toHaveLength(1);
    expect(hosted.comments).toMatchObject([{ body: expect.stringContaining("undoes no live change. It keeps 1") }]);
    expect(hosted.statuses.at(-1)).toMatchObject({ sha: request.head, state: "success" });
    await rescan();
    await runDue(job("surgery-review"));
    expect(await use.findingRepairs(SYSTEM, { id })).toMatchObject([{ stage: "awaiting-merge" }]);

    await repository.git("merge", "-q", "feature");
    request.state = "merged";
    await deliver();
    await work();
    await rescan();
    await runDue(job("surgery-review"));
    expect(await use.findingRepairs(SYSTEM, { id })).toMatchObject([{ stage: "done" }]);
    expect([await listed(), await listed(SYSTEM, "ended")]).toMatchObject([[], [{ state: "merged" }]]);
    await pruneHistory(new Date(Date.now() + 4000 * 86_400_000));
    expect(await listed(SYSTEM, "ended")).toEqual([]);
  });
});

onSqlite("a pull request on GitHub", () => {
  let request: Awaited<ReturnType<typeof hotfixAndRequest>>;
  let hosted: ReviewedEstate["hosted"];
  beforeEach(async () => {
    request = await hotfixAndRequest("github");
    hosted = estate.hosted;
    await configure({});
  });

  test("a webhook must be signed, and one that is delivered again does nothing", async () => {
    await work();
    const head = await estate.push("feature");
    expect(await deliver(estate.webhook("one", "wrong"))).toMatchObject({ error: { code: "unauthenticated" } });
    expect(await job("forge-poll").due()).toEqual([]);
    expect(await deliver(estate.webhook("one"))).toMatchObject({ review: true });
    await work();
    expect(hosted.comments).toMatchObject([{ body: expect.stringContaining(head.slice(0, 7)) }]);
    const description = "Warning only. Applying this would undo 1 live change.";
    expect(hosted.statuses).toMatchObject([{ state: "success" }, { sha: head, state: "success", description }]);

    const calls = hosted.server.requests.length;
    expect(await deliver(estate.webhook("one"))).toMatchObject({ review: false });
    await work();
    expect(hosted.server.requests).toHaveLength(calls);
    await deliver(estate.webhook("two"));
    await work();
    expect(hosted.server.requests.slice(calls)).toMatchObject([{ method: "GET" }]);
  });

  test("what was found for a superseded commit is never posted", async () => {
    const [first, second] = [request.head, await estate.push("feature")];
    const moveTo = (sha: string) =>
      execFileSync("git", ["branch", "-f", "feature", sha], { cwd: estate.repository.path });
    moveTo(first);
    // The push comes after the review has begun, and before it asks again.
    let looks = 0;
    hosted.server.intercept = ({ path }) => void (path.endsWith("/pulls/1") && ++looks === 2 && moveTo(second));
    await work();
    expect([looks, writes()]).toEqual([2, []]);
    expect(await listed()).toMatchObject([{ head: second, status: "queued", isCurrent: false }]);
    await work();
    expect(hosted.statuses).toMatchObject([{ sha: second }]);
    expect(hosted.comments).toMatchObject([{ body: expect.stringContaining(second.slice(0, 7)) }]);
  });

  test("a rate limit is waited out without a second review, and a lost token is shown", async () => {
    const limited = { status: 403, headers: { "retry-after": "900" }, body: { message: "secondary rate limit" } };
    hosted.server.intercept = ({ method }) => (method === "POST" ? limited : undefined);
    await work();
    const [{ status, reviewedAt }] = await listed();
    const settings = () => use.reviewSettings(SYSTEM, { id: estate.ids.repository });
    expect([status, await settings()]).toMatchObject(["unposted", { pausedUntil: expect.any(Date) }]);
    hosted.server.intercept = undefined;
    const calls = hosted.server.requests.length;
    await deliver();
    await work();
    expect(hosted.server.requests).toHaveLength(calls);
    await db().forgePoll.updateMany({ data: { pausedUntil: new Date(0) } });
    await work();
    expect([await listed(), hosted.comments]).toMatchObject([[{ status: "done", reviewedAt }], [{}]]);

    const old = hosted.token;
    hosted.token = "a-newer-token";
    await poll();
    expect((await settings()).problem).toMatch(/401. The token has expired/);
    const repository = { id: estate.ids.repository, name: "orders", config: estate.config };
    await use.saveRepository(SYSTEM, { ...repository, secrets: { token: hosted.token } } as never);
    await work();
    expect(await settings()).toMatchObject({ enabled: true, problem: null });
    expect(await everythingStored()).not.toMatch(new RegExp(`${old}|${hosted.token}`));
  });

  test("a fork is skipped until an admin allows it, gets no value in public, and takes no commit", async () => {
    Object.assign(request, { state: "closed" });
    await hosted.open({ title: "From a fork", branch: "main", isFork: true, head: request.head });
    await estate.repository.git("branch", "-D", "feature");
    hosted.visibility = "public";
    await work();
    expect([await listed(), writes()]).toMatchObject([[{ number: 2, status: "skipped" }], []]);

    await db().finding.updateMany({ data: { actor: { name: "night-shift", time: "2026-01-01T00:00:00Z" } } });
    await configure({ forks: true });
    await work();
    const text = () => hosted.comments[0].body.replace(/<.*?>|`[\da-f]{7}`/g, "");
    expect(text()).toContain(`${ADDRESS} retention_in_days`);
    expect(text()).not.toMatch(/731|night-shift/);
    await expect(draftAccept()).rejects.toThrow("comes from a fork");

    hosted.visibility = "private";
    await use.reviewAgain(SYSTEM, { id: (await listed())[0].id });
    await work();
    expect(text()).toMatch(/731[^]*night-shift/);
    hosted.server.intercept = ({ path }) => (path.endsWith("/infrastructure") ? { status: 500 } : undefined);
    await use.reviewAgain(SYSTEM, { id: (await listed())[0].id });
    await work();
    expect(text()).not.toMatch(/731|night-shift/);
  });

  test("its comment is found again, posted again, and follows the drift", async () => {
    await work();
    const [ours] = hosted.comments;
    const copy = hosted.comment(1, BOT_ID + 1, ours.body);
    hosted.comments.reverse();
    const warning = ours.body;
    await db().review.updateMany({ data: { commentId: null } });
    await estate.setDays(7);
    await rescan();
    await work();
    expect(hosted.comments).toEqual([{ ...copy, body: warning }, ours]);
    expect(ours.body).toContain("undoes no live change");

    hosted.comments.pop();
    await estate.push("feature");
    await poll();
    expect(hosted.comments).toEqual([copy]);
    await estate.setDays(90);
    await rescan();
    await work();
    expect(hosted.comments).toMatchObject([copy, { authorId: BOT_ID, body: expect.stringContaining("Live: `90`") }]);
  });

  test("a secret variable that turns up in the cloud reaches neither the comment nor the database", async () => {
    await work();
    const { logs, arn, ids } = estate;
    await use.updateStack(SYSTEM, { id: ids.stack, labels: ["env=other"] });
    expect(await job("request-review").due()).toEqual([]);
    await use.updateStack(SYSTEM, { id: ids.stack, variables: 'password = "planted-Pa55word"' });
    await logs.tagResource({ resourceArn: arn, tags: { Note: "Log in with planted-Pa55word" } });
    await work();
    expect(hosted.comments[0].body).toMatch(/tags.Note[^]*\(sensitive\)/);
    expect(hosted.comments[0].body + (await everythingStored())).not.toContain("Pa55word");
  });

  test("Accept goes stale when the branch moves, and never goes to a deployed branch", async () => {
    await work();
    const draft = await draftAccept();
    const head = await estate.push("feature", { "README.md": "Notes\n" });
    expect(await carryOut(draft)).toMatchObject({ status: "stale", message: expect.stringContaining("has moved on") });
    expect(await estate.repository.git("rev-parse", "feature")).toBe(head);

    await estate.push("feature", {
      "orders/main.tf": 'resource "aws_cloudwatch_log_group" "orders" {\n  region = "eu-west-1"\n}\n',
    });
    const again = await use.planAgain(SYSTEM, { id: draft.id });
    await runDue(job("surgery-plan"));
    expect((await use.surgery(SYSTEM, again)).message).toContain("may not choose where a provider looks");

    await db().stack.create({
      data: { name: "preview", subject: "preview", repositoryId: estate.ids.repository, settings: { ref: "feature" } },
    });
    await expect(draftAccept()).rejects.toThrow("one that a stack deploys from");
  });

  test("only stacks that it affects, and that deploy from its base, are read; each role sees its own", async () => {
    await estate.push("docs", { "README.md": "Notes\n" });
    await hosted.open({ title: "Docs", branch: "docs" });
    await hosted.open({ title: "To another branch", branch: "feature", base: "docs" });
    await work();
    expect(await listed()).toMatchObject([
      { number: 3, status: "skipped", message: "No stack deploys from docs." },
      { number: 2, status: "done", stackNames: [] },
      { number: 1, stackNames: ["orders"], counts: { undoes: 1 } },
    ]);
    expect(hosted.comments).toMatchObject([{ number: 1 }]);
    expect(hosted.statuses.map(({ description }) => description)).toContain("This branch affects no stack.");
    expect(hosted.statuses).toHaveLength(2);

    const { id } = (await listed()).at(-1)!;
    const limitedTo = (label: string) => addUser([{ role: "viewer", labels: [label], accounts: [] }]);
    const [insider, outsider] = [await limitedTo("env=orders"), await limitedTo("env=other")];
    const other = { name: "other", subject: "other", labels: "env=other", settings: {} };
    const { id: stackId } = await db().stack.create({ data: { ...other, repositoryId: estate.ids.repository } });
    expect([await listed(insider), await listed(outsider)]).toMatchObject([[{ number: 1 }], []]);
    await expect(use.review(outsider, { id })).rejects.toMatchObject({ code: "not-found" });

    // That stack has no state, so it cannot be reviewed.
    await db().stack.update({ where: { id: stackId }, data: { root: "orders" } });
    await configure({ blocks: true });
    await estate.setDays(7);
    await work();
    expect(hosted.statuses.findLast(({ sha }) => sha === request.head)).toMatchObject({ state: "error" });
    const seen = await use.review(outsider, { id });
    expect(seen).toMatchObject({
      stackNames: ["other"],
      hasOtherStacks: true,
      canRepeat: false,
      counts: { failed: 1 },
    });
    expect(await listed(insider)).toMatchObject([{ hasOtherStacks: true }]);
    expect(JSON.stringify(await use.review(insider, { id }))).not.toContain('"other');

    await use.removeStack(SYSTEM, { id: stackId });
    await work();
    expect(hosted.statuses.at(-1)).toMatchObject({ sha: request.head, state: "success" });
    await use.removeStack(SYSTEM, { id: estate.ids.stack });
    await use.removeRepository(SYSTEM, { id: estate.ids.repository });
    expect([await db().review.count(), await job("forge-poll").due()]).toEqual([0, []]);
  });

  test("a review that cannot be made says so, and is tried again", async () => {
    await estate.repository.git("checkout", "-q", "--orphan", "apart");
    await estate.repository.commit("Start afresh");
    request.branch = "apart";
    await work();
    expect(await listed()).toMatchObject([
      { status: "failed", message: expect.stringContaining("no commit in common") },
    ]);
    expect(hosted.statuses).toMatchObject([{ state: "success", description: expect.stringContaining("Not checked") }]);
    expect(await job("request-review").due()).toEqual([]);
    expect((await db().review.findFirstOrThrow()).dueAt).toBeInstanceOf(Date);
  });

  test("the settings are exported and imported", async () => {
    const file = parse(await exportConfiguration());
    const reviews = { enabled: true, blocks: false, forks: false };
    expect(file.repositories).toMatchObject([{ forge: estate.config.forge, reviews }]);
    const load = (given: object) => {
      const text = stringify({ version: 1, repositories: [{ ...file.repositories[0], reviews: given }] });
      return importConfiguration(SYSTEM, { name: "suture.yml", text, readSecret: () => undefined });
    };
    expect(await load(reviews)).toMatchObject([{ outcome: "unchanged" }]);
    await expect(load({ enabled: true, block: true })).rejects.toThrow("block");
    await load({ enabled: false });
    expect(await job("forge-poll").due()).toEqual([]);
    await load({ enabled: true, blocks: true });
    await work();
    expect(hosted.statuses.at(-1)).toMatchObject({ state: "failure" });
  });
});
