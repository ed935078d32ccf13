import { renameSync } from "node:fs";
import { PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { awsError, isWrite, type Moto, MOTO_ACCOUNT, startMoto, startProxy } from "../../support";
import { accountAt, bucketAt, KEY } from "./accounts";
import { BUCKET, driftedEstate, PLANTED, ROTATED } from "./estate";
import { everythingStored, onEachDatabase } from "./installation";
import { registerAll, scansToFinish } from "./onboard";
import { startWorkerProcess } from "./processes";

const BAD_STATES = {
  truncated: ['{"version": 4, "resources": [{"mo', /truncated|cut short|ends/i],
  empty: ["", /empty/i],
  old: ['{"version": 3, "modules": []}', /version 3/i],
  encrypted: [
    '{"serial": 1, "lineage": "x", "meta": {}, "encrypted_data": "AAAA", "encryption_version": "v0"}',
    /encrypted/i,
  ],
} as const;

let moto: Moto;
let proxy: Awaited<ReturnType<typeof startProxy>>;
let estate: Awaited<ReturnType<typeof driftedEstate>>;

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startProxy(moto.url);
  estate = await driftedEstate(moto);
  for (const [name, [Body]] of Object.entries(BAD_STATES)) {
    await new S3Client(moto.config()).send(new PutObjectCommand({ Bucket: BUCKET, Key: `${name}.tfstate`, Body }));
  }
});
afterAll(() => Promise.all([proxy.stop(), moto.stop()]));

onEachDatabase(
  "a worker's real scans",
  (installation) => {
    let worker: Awaited<ReturnType<typeof startWorkerProcess>>;
    let stacks: Awaited<ReturnType<typeof registerAll>>;
    let prod: string;
    let accountId: string;
    const open = async () => (await use.findings(SYSTEM, { stack: prod })).items;
    async function rescan() {
      await use.queueScan(SYSTEM, { stackId: prod });
      await scansToFinish();
      return use.stack(SYSTEM, { id: prod });
    }

    beforeAll(async () => {
      worker = await startWorkerProcess({ ...installation.env, SUTURE_LOG_LEVEL: "debug" });
      accountId = (await use.saveAccount(SYSTEM, accountAt(proxy.url))).id;
      const backend = await use.saveBackend(SYSTEM, bucketAt(proxy.url, BUCKET));
      const repository = await use.saveRepository(SYSTEM, {
        name: "infra",
        config: { remote: { kind: "local", path: estate.repository.path }, branch: "main" },
      });
      stacks = await registerAll(backend.id, repository.id);
      prod = stacks["envs/prod"]!.id;
      await scansToFinish();
    });
    afterAll(() => worker.stop());

    test("a discovered stack's drift has its line and commit, and no request wrote", async () => {
      expect(stacks["envs/prod"]).toMatchObject({
        root: "envs/prod",
        providers: [{ key: "aws", account: MOTO_ACCOUNT, region: "us-east-1" }],
      });
      const { id } = (await open()).find(({ field }) => field === "instance_type")!;
      const { resource, commits, files, diffs } = (await use.finding(SYSTEM, { id })).inspection;
      expect(resource.changes).toMatchObject([
        {
          declared: "t3.medium",
          live: "t3.large",
          source: { file: "modules/web/main.tf", line: 5 },
          origin: { file: "envs/prod/terraform.tfvars", line: 2, commit: estate.commit },
        },
      ]);
      expect(commits[estate.commit]!.subject).toBe("Give the web server more memory");
      expect(files.find(({ file }) => file.endsWith("tfvars"))!.text).toContain('"t3.medium"');
      expect(diffs.find(({ commit }) => commit === estate.commit)).toMatchObject({
        before: expect.stringContaining("t3.small"),
      });
      expect(proxy.calls.filter(isWrite)).toEqual([]);
    });

    test("no password or key is in a row, the log, a link or an export", async () => {
      await use.updateStack(SYSTEM, { id: prod, variables: `TF_VAR_password=${PLANTED}` });
      const { reportScanId } = await rescan();
      expect(await open()).toContainEqual(
        expect.objectContaining({ address: "aws_ssm_parameter.password", summary: "A sensitive value changed" }),
      );
      await use.createShare(SYSTEM, { subject: { kind: "scan", id: reportScanId! } });
      const shown = [
        await use.accounts(SYSTEM, {}),
        await use.backends(SYSTEM, {}),
        await use.stack(SYSTEM, { id: prod }),
        await use.exportScan(SYSTEM, { id: reportScanId!, format: "csv" }),
      ];
      for (const secret of [PLANTED, ROTATED, KEY])
        expect((await everythingStored()) + worker.output() + JSON.stringify(shown)).not.toContain(secret);
    });

    test.each(Object.entries(BAD_STATES))("a %s state fails its own scan only", async (name, [, message]) => {
      expect(stacks[name]!.error).toMatch(message);
      expect(await use.stack(SYSTEM, { id: stacks[name]!.id })).toMatchObject({
        health: "failed",
        lastError: expect.stringMatching(message),
      });
      expect((await use.stack(SYSTEM, { id: prod })).health).toBe("ok");
    });

    test("invalid HCL, a lost repository and expired credentials each name the cause, and leave the findings", async () => {
      const { repository } = estate;
      await repository.commit("Break a file", { "envs/prod/broken.tf": "locals {\n  a = = 1\n}\n" });
      expect(await rescan()).toMatchObject({
        health: "failed",
        lastError: expect.stringContaining("envs/prod/broken.tf:2"),
      });
      await repository.commit("Mend it", { "envs/prod/broken.tf": "" });

      renameSync(repository.path, `${repository.path}-away`);
      const lost = await rescan().finally(() => renameSync(`${repository.path}-away`, repository.path));
      expect(lost).toMatchObject({ health: "failed", lastError: expect.stringMatching(/repository/i) });

      proxy.intercept = (call) => (call.service === "s3" ? undefined : awsError(call, "ExpiredToken", 403));
      const expired = await rescan().finally(() => (proxy.intercept = undefined));
      expect(expired).toMatchObject({
        health: "partial",
        lastError: expect.stringMatching(/expired/i),
        counts: { unchecked: 2 },
      });
      expect(await open()).toHaveLength(2);
    });

    test("connection tests name what is wrong", async () => {
      await expect(use.testBackend(SYSTEM, bucketAt(proxy.url, "mistyped"))).rejects.toThrow(/mistyped/);
      await expect(
        use.testRepository(SYSTEM, {
          config: { remote: { kind: "local", path: estate.repository.path }, branch: "trunk" },
        }),
      ).rejects.toThrow('no branch or tag "trunk"');
      expect(await use.testAccount(SYSTEM, { ...accountAt(proxy.url), id: accountId, secrets: {} })).toMatchObject({
        read: { account: MOTO_ACCOUNT },
      });
    });

    test("a provider mapped to the wrong account is unchecked", async () => {
      const { accessKeyId, secretAccessKey } = await moto.keysFor("222222222222");
      const config = {
        cloud: "aws" as const,
        regions: ["us-east-1"],
        endpoint: moto.url,
        read: { method: "keys" as const, accessKeyId },
      };
      const other = await use.saveAccount(SYSTEM, { name: "other", config, secrets: { read: { secretAccessKey } } });
      await use.updateStack(SYSTEM, { id: prod, settings: { providers: { aws: { accountId: other.id } } } });
      expect(await rescan()).toMatchObject({
        lastError: expect.stringContaining("222222222222"),
        counts: { unchecked: 2, missing: 0 },
      });
    });

    test("without a repository, the cloud is compared with the state", async () => {
      await use.updateStack(SYSTEM, { id: prod, repositoryId: null, settings: { providers: {} } });
      const { resources } = await use.scanReport(SYSTEM, { id: (await rescan()).reportScanId! });
      expect(resources.find(({ type }) => type === "aws_instance")!.changes).toMatchObject([
        { declared: "t3.medium", live: "t3.large", declaredUnknown: expect.any(String) },
      ]);
    });
  },
  { shared: true },
);
