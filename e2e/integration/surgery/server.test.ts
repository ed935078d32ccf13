import { cp } from "node:fs/promises";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { planningJob, surgeryJob } from "../../../lib/server/surgeries/jobs";
import { sealedEnvironment, startMinio, startProxy, tempFolder, tempRepository, terraformIn } from "../../support";
import { IS_THOROUGH } from "../../support/thorough";
import { S3_EMULATOR_SETTINGS, createBucket, registeredS3 } from "../backends/s3-setup";
import { addUser, everythingStored, onPostgres, runDue } from "../server/installation";
import { startWorkerProcess } from "../server/processes";

const PASSWORD = "planted-hunter2";
const item = (index: number) => `terraform_data.item[${index}]`;

let minio, proxy;
beforeAll(async () => {
  minio = await startMinio();
  proxy = await startProxy(minio.url);
  await createBucket(minio.config(), "states");
  vi.stubEnv("PATH", sealedEnvironment().PATH);
  vi.stubEnv("NO_PROXY", "127.0.0.1");
});
afterAll(() => Promise.all([proxy?.stop(), minio?.stop()]));

onPostgres(
  "surgery",
  (installation) => {
    let terraform, stackId, operator, approver, second;
    let next = 0;

    beforeAll(async () => {
      const key = `${installation.env.DATABASE_URL ? "postgres" : "sqlite"}.tfstate`;
      const repository = await tempRepository({
        "main.tf": `resource "terraform_data" "item" {\n  count = 12\n  input = sensitive("${PASSWORD}")\n}`,
        "backend.tf.json": JSON.stringify({
          terraform: { backend: { s3: { ...S3_EMULATOR_SETTINGS, bucket: "states", key, use_lockfile: true } } },
        }),
      });
      const checkout = await tempFolder();
      await cp(repository.path, checkout, { recursive: true });
      terraform = terraformIn(checkout, minio);
      await terraform.init();
      await terraform.apply();
      const backend = await use.saveBackend(SYSTEM, {
        name: "states",
        ...registeredS3(proxy.url, minio.keys, "states"),
      });
      const code = await use.saveRepository(SYSTEM, {
        name: "infra",
        config: { remote: { kind: "local", path: repository.path }, branch: "main" },
        secrets: {},
      });
      const location = { type: "s3", workspace: "default", bucket: "states", key };
      const stacks = [{ name: "app", backendId: backend.id, repositoryId: code.id, location }];
      [stackId] = (await use.registerStacks(SYSTEM, { stacks, scan: false })).ids;
      [operator, approver, second] = [await addUser("operator"), await addUser("approver"), await addUser("approver")];
    });

    const read = (id: string) => use.surgery(SYSTEM, { id });
    const listed = async () => (await terraform.exec("state", "list")).split("\n");
    const serial = async () => JSON.parse(await terraform.exec("state", "pull")).serial;
    const settle = (settings: object) => use.updateStack(SYSTEM, { id: stackId, settings });
    async function drafted(starting) {
      const { id } = await starting;
      await runDue(planningJob);
      const { hash, status, message } = await read(id);
      expect(status, message).toBe("draft");
      return { id, hash };
    }
    const excision = (by, target = item(next++)) =>
      drafted(use.planSurgery(by, { stackId, kind: "excise", targets: [{ target }] }));
    async function requested(by, draft = excision(by)) {
      await use.requestSurgery(by, await draft);
      return draft;
    }

    test("a protected stack needs two others, a double click runs it once, and it can be undone", async () => {
      await settle({ protected: true, approvals: 2 });
      await use.saveChannel(SYSTEM, { name: "hook", type: "webhook", events: ["approval"], url: proxy.url });
      const [address, before] = [item(next), await serial()];
      const plan = await requested(approver);
      expect(await db().delivery.count()).toBe(1);
      await db().channel.deleteMany();
      const inbox = async (who) => (await use.surgeries(who, { view: "inbox" })).total;
      expect([await inbox(approver), await inbox(second), await inbox(operator)]).toEqual([0, 1, 0]);
      await expect(use.approveSurgery(approver, plan)).rejects.toThrow("someone other than the requester");
      await expect(use.approveSurgery({ ...approver, kind: "token", id: "token" }, plan)).rejects.toThrow(
        "someone other",
      );
      await expect(use.approveSurgery(second, { ...plan, hash: "other" })).rejects.toThrow("not this surgery's plan");
      await Promise.all([use.approveSurgery(second, plan), use.approveSurgery(second, plan)]);
      await runDue(surgeryJob);
      expect(await read(plan.id)).toMatchObject({ status: "requested", approvalsLacking: 1 });

      await use.approveSurgery(await addUser("approver"), plan);
      await expect(use.removeStack(SYSTEM, { id: stackId })).rejects.toThrow("under way");
      for (let delivery = 0; delivery < 2; delivery++) await surgeryJob.run(stackId, new AbortController().signal);
      expect([(await read(plan.id)).status, await serial()]).toEqual(["succeeded", before + 1]);
      expect(await listed()).not.toContain(address);
      const audited = await db().auditEntry.findMany({ where: { targetId: plan.id } });
      expect(audited.map(({ action }) => action.slice("surgery.".length)).sort()).toEqual([
        "approved",
        "approved",
        "requested",
        "started",
        "succeeded",
      ]);
      expect(await everythingStored()).not.toContain(PASSWORD);
      expect((await use.downloadStateBackup(SYSTEM, plan)).body).toContain(PASSWORD);

      await settle({ protected: false });
      await use.approveSurgery(approver, await requested(approver, drafted(use.planUndo(approver, plan))));
      await runDue(surgeryJob);
      expect(await listed()).toContain(address);
    });

    test("what is rejected, expired or altered never runs", async () => {
      const before = await serial();
      const [rejected, expired, altered] = [
        await requested(operator),
        await requested(operator),
        await requested(operator),
      ];
      await expect(use.rejectSurgery(approver, { ...rejected, reason: " " })).rejects.toThrow("Say why");
      await use.rejectSurgery(approver, { ...rejected, reason: "Still needed" });
      await expect(use.approveSurgery(second, rejected)).rejects.toThrow("rejected");
      for (const plan of [expired, altered]) await use.approveSurgery(approver, plan);
      await db().surgery.update({ where: { id: expired.id }, data: { expiresAt: new Date() } });
      const { plan } = await db().surgery.findUniqueOrThrow({ where: { id: altered.id } });
      await db().surgery.update({
        where: { id: altered.id },
        data: { plan: plan.replaceAll(item(next - 1), item(8)) },
      });
      await runDue(surgeryJob);
      expect([(await read(expired.id)).status, (await read(altered.id)).message]).toEqual([
        "expired",
        expect.stringContaining("not the one that was approved"),
      ]);
      expect(await serial()).toBe(before);
    });

    test("a freeze that begins after the approval blocks it until it is lifted", async () => {
      const plan = await requested(operator);
      await use.approveSurgery(approver, plan);
      await expect(use.saveSurgerySettings(SYSTEM, { policy: "surgery: { freez: [] }" })).rejects.toThrow("Policy:1");
      await use.saveSurgerySettings(SYSTEM, { policy: "surgery: { freeze: [{ cron: '0 * * * *', hours: 2 }] }" });
      await runDue(surgeryJob);
      expect(await read(plan.id)).toMatchObject({
        status: "blocked",
        message: expect.stringContaining("frozen until"),
      });
      await expect(requested(operator, excision(operator, item(8)))).rejects.toThrow("Blocked by policy");
      await use.saveSurgerySettings(SYSTEM, {});
      await use.retrySurgery(operator, plan);
      await runDue(surgeryJob);
      expect((await read(plan.id)).status).toBe("succeeded");
    });

    test("a lock that our own request takes late is freed, by the next surgery or soon after", async () => {
      const late = [];
      onTestFinished(() => void (proxy.intercept = undefined));
      proxy.intercept = (call, forward) =>
        call.method === "PUT" && call.path.includes(".tflock") ? void late.push(forward) : undefined;
      for (const target of [item(9), item(10)]) {
        const plan = await requested(operator, excision(operator, target));
        await use.approveSurgery(approver, plan);
        await runDue(surgeryJob);
        expect((await read(plan.id)).status).toBe("succeeded");
        expect((await late.at(-1)()).status).toBe(200);
      }
      await db().surgery.updateMany({ where: { lockCheckAt: { not: null } }, data: { lockCheckAt: new Date() } });
      await runDue(surgeryJob);
      await terraform.exec("plan", "-lock-timeout=0s");
    });

    test("a saved plan needs deep scan and the address typed, and reaches the registered backend", async () => {
      await terraform.exec("taint", item(7));
      const revert = () =>
        use.planSurgery(approver, { stackId, kind: "revert", deep: true, targets: [{ target: item(7) }] });
      await expect(drafted(revert())).rejects.toThrow(/an admin must set the depth of .* to deep/);
      await settle({ deepScan: true });
      const direct = await use.planSurgery(approver, { stackId, kind: "revert", targets: [{ target: item(7) }] });
      await expect(drafted(Promise.resolve(direct))).rejects.toThrow(item(7));
      expect((await use.surgery(approver, direct)).can.trySavedPlan).toBe(true);
      const plan = await requested(approver, drafted(use.planAgain(approver, { id: direct.id, deep: true })));
      await expect(use.approveSurgery(approver, plan)).rejects.toThrow("Type that address");
      await use.approveSurgery(approver, { ...plan, confirm: [item(7)] });
      await runDue(surgeryJob);
      expect(await read(plan.id)).toMatchObject({ status: "succeeded" });
      expect(await terraform.exec("state", "pull")).not.toContain("tainted");
      await settle({ deepScan: false });
    });

    test.runIf(IS_THOROUGH)(
      "a worker killed in mid-write is succeeded by another, which writes nothing twice",
      async () => {
        await db().scan.deleteMany();
        const [before, plan] = [await serial(), await requested(operator)];
        const env = { ...installation.env, SUTURE_LEASE_SECONDS: "5" };
        const first = await startWorkerProcess(env);
        let writes = 0;
        const killed = new Promise((resolve) => {
          proxy.intercept = async (call, forward) => {
            if (call.method !== "PUT" || !/\.tfstate(\?|$)/.test(call.path) || writes++ > 0) return undefined;
            await forward();
            resolve(await first.stop("SIGKILL"));
            return "drop";
          };
        });
        onTestFinished(() => void (proxy.intercept = undefined));
        await use.approveSurgery(approver, plan);
        await killed;
        const successor = await startWorkerProcess(env);
        onTestFinished(async () => void (await successor.stop()));
        await vi.waitFor(async () => expect((await read(plan.id)).status).toBe("succeeded"), {
          timeout: 120_000,
          interval: 200,
        });
        expect([writes, await serial()]).toEqual([1, before + 1]);
        await terraform.exec("plan");
      },
    );
  },
  { shared: true },
);
