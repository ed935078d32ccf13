import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { exportConfiguration } from "../../../lib/server/configuration/export";
import { importConfiguration } from "../../../lib/server/configuration/import";
import * as record from "../../../lib/server/events/record";
import { listenForEvents } from "../../../lib/server/events/sources/listener";
import { POLLING } from "../../../lib/server/events/sources/poller";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { startSilentServer } from "../../support";
import { stubSettings } from "../../support/stubs";
import { everythingStored, onEachDatabase, onSqlite } from "../server/installation";
import { startPubSub, TOKEN } from "./pubsub";
import { auditEntry, PLANTED, published } from "./records";

const [FIRST, SECOND] = ["projects/shop-prod/subscriptions/suture-events", "projects/shop-prod/subscriptions/other"];
beforeEach(() =>
  stubSettings(POLLING, { lookEveryMs: 50, shortestIdleMs: 50, firstBackoffMs: 20, longestBackoffMs: 100 }),
);

let pubsub: Awaited<ReturnType<typeof startPubSub>>;
beforeEach(async () => void (pubsub = await startPubSub(FIRST, SECOND)));
afterEach(() => pubsub.server.stop());

const account = (project: string, subscription?: string, token = TOKEN, endpoint = pubsub.server.url) => ({
  name: project,
  config: {
    cloud: "gcp" as const,
    project,
    endpoint,
    read: { method: "token" as const },
    events: subscription ? { subscription } : undefined,
  },
  secrets: { read: { token } },
});
const change = (project?: string) => published(auditEntry({}, {}, project));
const status = (id: string) => use.accountEvents(SYSTEM, { id });
const recorded = () => db().seenEvent.count();

/** A pull that is cut off takes messages with it, until their deadline. Here that passes at every look. */
const eventually = <T>(look: () => T) => expect.poll(() => ([FIRST, SECOND].forEach(pubsub.redeliver), look()));

const workers: (() => Promise<void>)[] = [];
const listen = () => workers[workers.push(listenForEvents()) - 1]!;
const stopWorkers = async () => void (await Promise.all(workers.splice(0).map((stop) => stop())));

onEachDatabase("several workers", () => {
  afterEach(stopWorkers);

  test("one subscription serves many accounts, and a malformed message is left and counted once", async () => {
    const { id } = await use.saveAccount(SYSTEM, account("shop-prod", FIRST));
    await use.saveAccount(SYSTEM, account("shop-test", FIRST));
    const member = await use.saveAccount(SYSTEM, account("shop-data"));
    expect([(await status(id)).state, (await status(member.id)).state]).toEqual(["starting", "off"]);
    const twice = change();
    pubsub.publish(FIRST, published(`not an entry ${PLANTED}`), twice, twice, change("shop-data"), change("stranger"));
    const [first, second] = [listen(), listen()];
    await eventually(() => pubsub.held(FIRST).length).toBe(1);
    await expect.poll(async () => (await status(id)).state).toBe("listening");
    expect([await recorded(), await db().lease.count()]).toEqual([2, 1]);
    expect(await status(member.id)).toMatchObject({ state: "listening", through: { name: "shop-prod" } });

    // Whichever of the two had it, a third takes over.
    await Promise.all([first(), second()]);
    listen();
    pubsub.publish(FIRST, change());
    await eventually(() => pubsub.held(FIRST).length).toBe(1);
    const { lastEvent, malformed } = await status(id);
    expect(malformed).toMatchObject({ total: 1, latest: [{ messageId: "1", reason: "It is not a JSON object." }] });
    expect(lastEvent!.lagSeconds).toBe((lastEvent!.at.getTime() - Date.parse("2026-01-05T10:00:00.123Z")) / 1000);
    expect(await recorded()).toBe(3);
    expect(await everythingStored()).not.toContain(PLANTED);
  });
});

onSqlite("polling", () => {
  afterEach(stopWorkers);

  test("a message is acknowledged only once it is recorded", async () => {
    const { id } = await use.saveAccount(SYSTEM, account("shop-prod", FIRST));
    const failing = vi.spyOn(record, "recordEvents").mockRejectedValue(new Error("The disk is full."));
    onTestFinished(() => failing.mockRestore());
    pubsub.publish(FIRST, change());
    listen();
    await expect
      .poll(() => status(id))
      .toMatchObject({ state: "failing", error: expect.stringMatching(/could not be recorded/) });
    expect(pubsub.held(FIRST)).toHaveLength(1);

    failing.mockRestore();
    await eventually(() => pubsub.held(FIRST)).toEqual([]);
    await expect.poll(() => status(id)).toMatchObject({ state: "listening", error: undefined });
    expect(await recorded()).toBe(1);
  });

  test("it follows an account that is refused, repaired, moved and removed", async () => {
    const refused = account("shop-prod", FIRST, "another-token");
    await expect(use.testAccount(SYSTEM, refused)).rejects.toThrow(/events could not be read.*pubsub\.subscriber/);
    await expect(use.saveAccount(SYSTEM, refused)).rejects.toThrow(/events could not be read/);
    const { id } = await use.saveAccount(SYSTEM, { ...refused, verify: false });
    listen();
    await expect.poll(async () => (await status(id)).error).toMatch(/Access denied by pubsub/);

    // Another account's credentials will do.
    const helper = await use.saveAccount(SYSTEM, account("shop-test", FIRST));
    pubsub.publish(FIRST, change());
    await eventually(recorded).toBe(1);

    await use.removeAccount(SYSTEM, helper);
    await use.saveAccount(SYSTEM, { id, ...account("shop-prod", SECOND) });
    pubsub.publish(SECOND, change());
    await eventually(recorded).toBe(2);
    await use.removeAccount(SYSTEM, { id });
    await expect.poll(async () => [await db().lease.count(), await db().eventQueue.count()]).toEqual([0, 0]);
  });

  test("an imported account gets its events before its first scan, and exports them", async () => {
    const { name, config } = account("shop-prod", FIRST);
    const accounts = [{ name, ...config, secrets: { read: { token: { env: "TOKEN" } } } }];
    const load = (text: string) => importConfiguration(SYSTEM, { name: "suture.yml", text, readSecret: () => TOKEN });
    await load(JSON.stringify({ version: 1, accounts }));
    pubsub.publish(FIRST, change());
    listen();
    await eventually(recorded).toBe(1);

    const exported = await exportConfiguration();
    expect(exported).toContain(`events:\n      subscription: ${FIRST}`);
    expect(await load(exported)).toMatchObject([{ outcome: "unchanged" }]);
    await expect(load(exported.replace(FIRST, "suture-events"))).rejects.toThrow(/suture\.yml.*Enter a subscription/);
  });

  test("it stops in the middle of a pull, and the page says when nothing polls", async () => {
    const silent = await startSilentServer();
    onTestFinished(() => void silent.stop());
    const { id } = await use.saveAccount(SYSTEM, { ...account("shop-prod", FIRST, TOKEN, silent.url), verify: false });
    const stop = listen();
    await expect.poll(silent.waiting).toBe(1);
    await stop();
    expect([await db().lease.count(), await db().eventQueue.count()]).toEqual([0, 0]);

    await db().account.update({ where: { id }, data: { updatedAt: new Date(0) } });
    expect((await status(id)).state).toBe("unpolled");
  });

  test("only the sandbox makes console changes", async () => {
    await expect(use.makeConsoleChange(SYSTEM, {})).rejects.toThrow(/Only the sandbox/);
  });
});
