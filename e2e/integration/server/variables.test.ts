import { cp, writeFile } from "node:fs/promises";
import {
  CloudWatchLogsClient,
  DescribeLogGroupsCommand,
  PutRetentionPolicyCommand,
} from "@aws-sdk/client-cloudwatch-logs";
import { GetRoleCommand, IAMClient, TagRoleCommand, UpdateRoleCommand } from "@aws-sdk/client-iam";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db, seal } from "../../../lib/server/runtime";
import { type Moto, sealedEnvironment, startMoto, tempFolder, tempRepository, terraformIn } from "../../support";
import { stubEnvs } from "../../support/stubs";
import { accountAt } from "./accounts";
import { addUser, everythingStored, onSqlite, work } from "./installation";

// No name here looks like a secret's, and the code marks nothing sensitive.
const [PARTNER, TENANT, SUCCESSOR] = ["planted-partner-7f3a", "planted-tenant-91bc", "planted-successor"];
const PASTED = `partner = "${PARTNER}"\nTF_VAR_tenant=${TENANT}\nteams = ["platform-team"]\ndays = 7\n`;
const CODE = `provider "aws" {}
variable "partner" {}
variable "tenant" {}
variable "teams" {}
variable "days" {}

resource "aws_iam_role" "app" {
  name               = "app"
  description        = "Calls the partner with \${var.partner}"
  tags               = { Digest = md5(var.partner) }
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
}

resource "aws_cloudwatch_log_group" "team" {
  for_each          = toset(var.teams)
  name              = "/\${var.tenant}/logs"
  retention_in_days = var.days
}
`;
const LOGS = 'aws_cloudwatch_log_group.team["platform-team"]';

let moto: Moto;
let repository: Awaited<ReturnType<typeof tempRepository>>;
let folder: string;

beforeAll(async () => {
  stubEnvs(sealedEnvironment());
  [moto, repository, folder] = await Promise.all([startMoto(), tempRepository({ "main.tf": CODE }), tempFolder()]);
  await cp(repository.path, folder, { recursive: true });
  const values = { partner: PARTNER, tenant: TENANT, teams: ["platform-team"], days: 7 };
  await writeFile(`${folder}/terraform.tfvars.json`, JSON.stringify(values));
  const terraform = terraformIn(folder, { binary: "terraform", env: moto.env });
  await terraform.init();
  await terraform.apply();
});
afterAll(() => moto.stop());

onSqlite("pasted variables", (installation) => {
  test("a secret one reaches no viewer and no column, through a scan and a repair, until it is marked plain", async () => {
    const [iam, logs] = [new IAMClient(moto.config()), new CloudWatchLogsClient(moto.config())];
    const logGroupName = `/${TENANT}/logs`;
    const drift = async () => {
      await iam.send(new UpdateRoleCommand({ RoleName: "app", Description: `Calls the partner with ${SUCCESSOR}` }));
      await iam.send(
        new TagRoleCommand({
          RoleName: "app",
          Tags: [
            { Key: "Digest", Value: SUCCESSOR },
            { Key: "Copy", Value: PARTNER },
          ],
        }),
      );
      await logs.send(new PutRetentionPolicyCommand({ logGroupName, retentionInDays: 1 }));
    };
    await drift();
    await use.saveAccount(SYSTEM, accountAt(moto.url));
    await use.saveBackend(SYSTEM, { name: "states", config: { type: "local", folder } });
    await use.saveRepository(SYSTEM, {
      name: "infra",
      config: { remote: { kind: "local", path: repository.path }, branch: "main" },
    });
    const { id } = await use.addStack(SYSTEM, {
      name: "app",
      backend: "states",
      state: "terraform.tfstate",
      repository: "infra",
    });
    // As the first release stored them: the text alone, with no word on what is secret.
    await db().stack.update({ where: { id }, data: { sealedVariables: seal(PASTED), settings: {} } });
    await work("scan");

    const viewer = await addUser("viewer");
    const report = async () => use.scanReport(viewer, { id: (await use.stack(viewer, { id })).reportScanId! });
    const changes = async () => (await report()).resources.flatMap((resource) => resource.changes);
    const masked = { declared: "(sensitive)", state: "(sensitive)", live: "(sensitive)", sensitive: true };
    expect(Object.fromEntries((await changes()).map((change) => [change.field, change]))).toMatchObject({
      description: masked,
      "tags.Digest": masked,
      "tags.Copy": { live: "(sensitive)" },
      retention_in_days: masked,
    });
    expect((await report()).diagnostics).toMatchObject([
      { message: expect.stringContaining("secret variable teams is part of") },
    ]);

    const targets = [{ target: "aws_iam_role.app" }, { target: LOGS }];
    const surgeries = [];
    for (const depth of ["full", "quick"] as const) {
      await drift();
      await use.updateStack(SYSTEM, { id, settings: { depth } });
      const { id: surgeryId } = await use.planSurgery(SYSTEM, { stackId: id, kind: "revert", targets });
      await work("surgery-plan");
      const plan = { id: surgeryId, hash: (await use.surgery(viewer, { id: surgeryId })).hash! };
      await use.requestSurgery(SYSTEM, plan);
      await use.approveSurgery(SYSTEM, plan);
      await work("surgery");
      const surgery = await use.surgery(viewer, { id: surgeryId });
      expect(surgery.status, surgery.message!).toBe("succeeded");
      expect((await iam.send(new GetRoleCommand({ RoleName: "app" }))).Role!.Description).toContain(PARTNER);
      expect((await logs.send(new DescribeLogGroupsCommand({}))).logGroups).toMatchObject([
        { logGroupName, retentionInDays: 7 },
      ]);
      expect(JSON.stringify(surgery.plan).includes("hashicorp/aws")).toBe(depth === "full");
      surgeries.push(surgery);
    }

    const findings = await Promise.all(
      (await use.findings(viewer, {})).items.map((finding) => use.finding(viewer, finding)),
    );
    const seen = JSON.stringify([await report(), findings, surgeries, await use.stack(SYSTEM, { id })]);
    expect((seen + (await everythingStored())).match(/.{0,80}planted-.{0,20}/g)).toBeNull();

    await drift();
    await use.updateStack(SYSTEM, { id, settings: { plainVariables: ["days", "teams"] } });
    await work("scan");
    expect(await changes()).toContainEqual(
      expect.objectContaining({ field: "retention_in_days", declared: 7, live: 1 }),
    );
    expect((await report()).diagnostics).toEqual([]);
    expect(await everythingStored()).not.toContain("planted-");

    // The readers differ, and the database does not matter to them.
    for (const depth of installation.env.DATABASE_URL ? [] : ["full", "deep"]) {
      await use.updateStack(SYSTEM, { id, settings: { depth } });
      await work("scan");
      expect((await use.stack(viewer, { id })).lastError, depth).toBeNull();
      expect(await changes(), depth).toContainEqual(expect.objectContaining({ field: "tags.Digest", ...masked }));
      expect((await everythingStored()).match(/.{0,80}planted-.{0,20}/g), depth).toBeNull();
    }

    await use.updateStack(SYSTEM, { id, variables: "days = 7\nexport STAGE=prod" });
    expect(await use.stack(SYSTEM, { id })).toMatchObject({
      variableNames: ["days", "STAGE"],
      environmentNames: ["STAGE"],
      settings: { plainVariables: ["days"] },
    });
  });
});
