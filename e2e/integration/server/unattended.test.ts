import { createHmac } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { handlePush } from "../../../lib/server/http/push-hook";
import { deliveryJob } from "../../../lib/server/notifications/job";
import { notify } from "../../../lib/server/notifications/notify";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { scheduleJob } from "../../../lib/server/schedule/job";
import { everythingStored, onEachDatabase, runDue } from "./installation";
import { startReceiver } from "./receiver";
import { addStack, change, drifted, inSync, scanFailing, scanFinding } from "./reports";

const events = ["findings", "scan-failed", "approval"] as ["findings", "scan-failed", "approval"];
const WEB = "aws_instance.web";
const later = (ms: number) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms });

async function portOf(smtp: SMTPServer) {
  await once(smtp.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => smtp.close());
  return (smtp.server.address() as AddressInfo).port;
}

let receiver: Awaited<ReturnType<typeof startReceiver>>;
beforeEach(async () => void (receiver = await startReceiver()));
afterEach(() => {
  receiver.stop();
  vi.useRealTimers();
});

onEachDatabase("unattended running", () => {
  test("a signed webhook hears once of each new or regressed finding, grouped by scan, and of a failed scan", async () => {
    const { signingSecret } = await use.saveChannel(SYSTEM, {
      name: "hook",
      type: "webhook",
      url: `${receiver.url}/key-in-path`,
      events,
    });
    const stack = await addStack("app");
    await use.addIgnoreRule(SYSTEM, { address: "*", field: "tags.*", reason: "Noise" });
    for (const resource of [
      drifted(WEB, "ami", "instance_type", "tags.A"),
      drifted(WEB, "ami", "instance_type"),
      inSync(WEB),
      drifted(WEB, "ami"),
    ]) {
      await scanFinding(stack, [resource]);
      await runDue(deliveryJob);
    }
    await scanFailing(stack);
    await runDue(deliveryJob);
    await runDue(deliveryJob);

    expect(receiver.received.map(({ body }) => JSON.parse(body))).toMatchObject([
      { event: "findings", title: "2 new findings in app", stack: { name: "app" }, total: 2 },
      { event: "findings", findings: [{ field: "ami", regressed: true }] },
      { event: "scan-failed", lines: ["The state is truncated."] },
    ]);
    const { headers, body } = receiver.received[0]!;
    expect(headers["x-suture-signature"]).toBe(
      `sha256=${createHmac("sha256", signingSecret!).update(`${headers["x-suture-timestamp"]}.${body}`).digest("hex")}`,
    );
    expect((await everythingStored()) + JSON.stringify(await use.channels(SYSTEM, {}))).not.toMatch(
      new RegExp(`key-in-path|${signingSecret}`),
    );
  });

  test("channels are routed by label, and Slack markup stays text", async () => {
    await use.saveChannel(SYSTEM, { name: "prod", type: "slack", url: receiver.url, events, labels: ["env=prod"] });
    const hostile = [drifted(WEB, change("tags.Name", { live: "<!channel> <https://example.com|*click*>" }))];
    await scanFinding(await addStack("dev", "env=dev"), hostile);
    await scanFinding(await addStack("<@U1>", "env=prod team=a"), hostile);
    await runDue(deliveryJob);

    expect(receiver.received).toHaveLength(1);
    const { text, mrkdwn, blocks } = JSON.parse(receiver.received[0]!.body);
    expect([text, mrkdwn]).toEqual(["1 new finding in &lt;@U1&gt;", false]);
    expect(blocks[1].text).toMatchObject({
      type: "plain_text",
      text: expect.stringContaining("&lt;!channel&gt; &lt;https://example.com|*click*&gt;"),
    });
  });

  test("a refused delivery is tried again later, and logged", async () => {
    await use.saveChannel(SYSTEM, { name: "hook", type: "webhook", url: receiver.url, events });
    receiver.status = 503;
    await scanFailing(await addStack("app"));
    await runDue(deliveryJob);
    await runDue(deliveryJob);
    expect((await use.deliveries(SYSTEM, {})).items).toMatchObject([
      { status: "pending", attempts: 1, error: expect.stringContaining("answered 503") },
    ]);

    receiver.status = 200;
    later(6000);
    await runDue(deliveryJob);
    expect((await use.deliveries(SYSTEM, {})).items).toMatchObject([{ status: "sent", attempts: 2, error: null }]);
    expect(new Set(receiver.received.map(({ headers }) => headers["x-suture-delivery"])).size).toBe(1);
  });

  test("email goes through SMTP as plain text, with no header of the user's making", async () => {
    const mails: string[] = [];
    const server = new SMTPServer({
      allowInsecureAuth: true,
      disableReverseLookup: true,
      onAuth: ({ password }, _session, done) =>
        done(password === "mail-secret" ? null : new Error("No"), { user: "suture" }),
      onData: (stream, _session, done) => void text(stream).then((mail) => (mails.push(mail), done())),
    });
    const port = await portOf(server);
    await use.saveSmtp(SYSTEM, {
      host: "127.0.0.1",
      port,
      security: "none",
      user: "suture",
      password: "mail-secret",
      from: "suture@example.com",
    });
    await use.saveChannel(SYSTEM, { name: "mail", type: "email", recipients: ["team@example.com"], events });
    await scanFailing(await addStack("app\r\nBcc: other@example.com"), "<b>Broken</b>");
    await runDue(deliveryJob);

    expect(mails).toEqual([expect.stringMatching(/Content-Type: text\/plain[\s\S]*<b>Broken<\/b>/)]);
    expect(mails[0]).not.toMatch(/^Bcc:/m);
    expect(await everythingStored()).not.toContain("mail-secret");
  });

  test("an email that one recipient refused is not sent, and is tried again for that one alone", async () => {
    const delivered: string[] = [];
    let isFull = true;
    const server = new SMTPServer({
      authOptional: true,
      disableReverseLookup: true,
      onRcptTo: ({ address }, _session, done) => done(isFull && address.startsWith("full") ? new Error("Full") : null),
      onData: (stream, { envelope }, done) =>
        void text(stream).then(() => (delivered.push(...envelope.rcptTo.map(({ address }) => address)), done())),
    });
    const port = await portOf(server);
    await use.saveSmtp(SYSTEM, { host: "127.0.0.1", port, security: "none", from: "suture@example.com" });
    const recipients = ["team@example.com", "full@example.com"];
    await use.saveChannel(SYSTEM, { name: "mail", type: "email", recipients, events });
    await scanFailing(await addStack("app"));
    await runDue(deliveryJob);
    const [delivery] = (await use.deliveries(SYSTEM, {})).items;
    expect(delivery).toMatchObject({ status: "pending", error: expect.stringContaining("refused full@example.com") });

    isFull = false;
    await use.retryDelivery(SYSTEM, delivery!);
    await runDue(deliveryJob);
    expect([(await use.deliveries(SYSTEM, {})).items[0]!.status, delivered]).toEqual(["sent", recipients]);
  });

  test("a user name and password in a webhook's address are sent as basic authentication, and never shown", async () => {
    const url = receiver.url.replace("//", "//user:planted%40word@");
    await use.testChannel(SYSTEM, await use.saveChannel(SYSTEM, { name: "hook", type: "webhook", url, events }));
    expect(receiver.received[0]!.headers.authorization).toBe(`Basic ${btoa("user:planted@word")}`);
    expect((await everythingStored()) + JSON.stringify(await use.channels(SYSTEM, {}))).not.toContain("planted");
  });

  test("a request for approval is not sent again once it has been answered", async () => {
    await use.saveChannel(SYSTEM, { name: "hook", type: "webhook", url: receiver.url, events });
    const stack = { id: await addStack("app"), name: "app", labels: "" };
    const { id } = await use.planSurgery(SYSTEM, { stackId: stack.id, kind: "excise", targets: [{ target: WEB }] });
    await db().surgery.update({ where: { id }, data: { status: "requested" } });
    await notify(db(), id, stack, {
      event: "approval",
      title: "Approve",
      lines: [],
      path: "/",
      data: { surgery: { id } },
    });
    receiver.status = 503;
    await runDue(deliveryJob);

    await db().surgery.update({ where: { id }, data: { status: "approved" } });
    later(6000);
    await runDue(deliveryJob);
    expect([(await use.deliveries(SYSTEM, {})).items[0]!.status, receiver.received.length]).toEqual(["dropped", 1]);
  });

  test("a schedule that was missed many times is overdue, and fires once", async () => {
    const id = await addStack("app");
    await expect(use.updateStack(SYSTEM, { id, schedule: "hourly" })).rejects.toThrow("five cron fields");
    await use.updateStack(SYSTEM, { id, schedule: "0 * * * *" });
    later(3 * 86_400_000);
    expect((await use.overview(SYSTEM, {})).stacks.overdue).toBe(1);

    await Promise.all([runDue(scheduleJob), runDue(scheduleJob)]);
    await db().scan.updateMany({ data: { status: "succeeded" } });
    await runDue(scheduleJob);
    expect((await use.scans(SYSTEM, {})).items).toMatchObject([{ trigger: "schedule" }]);
    expect((await use.stacks(SYSTEM, { health: "overdue" })).total).toBe(0);
  });

  test("a signed push scans the stacks that follow the pushed branch", async () => {
    const { id } = await use.saveRepository(SYSTEM, {
      name: "infra",
      verify: false,
      config: { remote: { kind: "local", path: "/none" }, branch: "main" },
    });
    const [main, release] = [await addStack("main"), await addStack("release")];
    await use.updateStack(SYSTEM, { id: main, repositoryId: id });
    await use.updateStack(SYSTEM, { id: release, repositoryId: id, settings: { ref: "v1" } });
    const { url, secret } = await use.createWebhookSecret(SYSTEM, { id });
    const push = async (ref: string, headers: (body: string) => Record<string, string>) => {
      const body = JSON.stringify({ ref });
      const { status } = await handlePush(new Request(url, { method: "POST", body, headers: headers(body) }), id);
      return [
        status,
        (await use.scans(SYSTEM, {})).items
          .map(({ stackName }) => stackName)
          .filter((name) => ["main", "release"].includes(name))
          .sort(),
      ];
    };
    const github = (key: string) => (body: string) => ({
      "x-github-event": "push",
      "x-hub-signature-256": `sha256=${createHmac("sha256", key).update(body).digest("hex")}`,
    });
    const gitlab = (key: string) => () => ({ "x-gitlab-event": "Tag Push Hook", "x-gitlab-token": key });

    expect(await push("refs/heads/main", github("wrong"))).toEqual([401, []]);
    expect(await push("refs/tags/v1", gitlab(""))).toEqual([401, []]);
    expect(await push("refs/heads/feature", github(secret))).toEqual([202, []]);
    expect(await push("refs/heads/main", github(secret))).toEqual([202, ["main"]]);
    expect(await push("refs/tags/v1", gitlab(secret))).toEqual([202, ["main", "release"]]);
  });
});
