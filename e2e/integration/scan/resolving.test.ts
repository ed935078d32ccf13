/** How findings end, from real scans of what real Terraform applied and refreshed. */
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { SYSTEM } from "../../../lib/server/access/roles";
import { readConfig } from "../../../lib/server/config";
import * as use from "../../../lib/server/registry";
import { closeRuntime, openRuntime } from "../../../lib/server/runtime";
import * as rig from "../../support";
import { stubEnvs } from "../../support/stubs";
import { sdkCaller } from "../clouds/aws/changes";
import { accountAt } from "../server/accounts";
import { all } from "../server/finding-queries";
import { registerStack, scanForFindings } from "./installation";

const DEPTHS = ["quick", "full"] as const;
const group = (name: string, days: string, rest = "") =>
  `resource "aws_cloudwatch_log_group" "${name}" {\n  name = "${name}"\n  retention_in_days = ${days}\n${rest}}\n`;
const code = (isFixed: boolean) =>
  [
    'provider "aws" {}\nvariable "days" {}\n',
    'resource "aws_security_group" "web" {\n  name = "web"\n}\n',
    group("back", "7"),
    group("declared", isFixed ? "30" : "7"),
    group("ignored", "7", isFixed ? "  lifecycle {\n    ignore_changes = [retention_in_days]\n  }\n" : ""),
    group("forgotten", "7"),
    group("unknown_back", "var.days"),
    group("unknown_absorbed", "var.days"),
  ].join("\n");
const NAMES = ["back", "declared", "ignored", "forgotten", "unknown_back", "unknown_absorbed"];

let moto: rig.Moto;
let fix: string;
const installations = new Map<string, { dataDir: string; stackId: string }>();

async function within<T>(dataDir: string, work: () => Promise<T>) {
  await openRuntime(readConfig({ dataDir }, {}));
  return work().finally(closeRuntime);
}

beforeAll(async () => {
  stubEnvs(rig.sealedEnvironment());
  moto = await rig.startMoto();
  const aws = sdkCaller(moto.config());
  const keep = (logGroupName: string, retentionInDays: number) =>
    aws("logs", "PutRetentionPolicy", { logGroupName, retentionInDays });
  const repository = await rig.tempRepository({ "main.tf": code(false), ".gitignore": ".terraform/\n*.tfstate*\n" });
  const terraform = rig.terraformIn(repository.path, { env: moto.env });
  await terraform.init();
  await terraform.apply("-var", "days=7");
  await Promise.all(NAMES.map((name) => keep(name, 30)));
  const ssh = { IpProtocol: "tcp", FromPort: 22, ToPort: 22, CidrIp: "0.0.0.0/0" };
  await aws("ec2", "AuthorizeSecurityGroupIngress", { GroupName: "web", ...ssh });

  for (const depth of DEPTHS) {
    const dataDir = await rig.tempFolder();
    await within(dataDir, async () => {
      await use.saveAccount(SYSTEM, accountAt(moto.url));
      const stackId = await registerStack({
        backend: { config: { type: "local", folder: repository.path } },
        location: { type: "local", workspace: "default", path: join(repository.path, "terraform.tfstate") },
        repository: repository.path,
      });
      await use.updateStack(SYSTEM, { id: stackId, settings: { depth } });
      await use.queueScan(SYSTEM, { stackId });
      expect(await scanForFindings()).toHaveLength(NAMES.length + 1);
      installations.set(depth, { dataDir, stackId });
    });
  }

  await Promise.all([keep("back", 7), keep("unknown_back", 7)]);
  fix = await repository.commit("Keep logs for longer", { "main.tf": code(true) });
  await terraform.apply("-refresh-only", "-var", "days=7");
  await terraform.exec("state", "rm", "aws_cloudwatch_log_group.forgotten");
});
afterAll(() => moto?.stop());

test.each(DEPTHS)("a %s scan resolves what was fixed, and says how", async (depth) => {
  const { dataDir, stackId } = installations.get(depth)!;
  await within(dataDir, async () => {
    await use.queueScan(SYSTEM, { stackId });
    await scanForFindings();
    const findings = await all({ stack: stackId, status: "drift" });
    const endings = findings.map(({ address, state, resolution }) => [address.split(".")[1], resolution ?? state]);
    expect(Object.fromEntries(endings)).toEqual({
      back: "reverted",
      declared: "declared",
      ignored: "ignored",
      forgotten: "open",
      unknown_back: "reverted",
      unknown_absorbed: "open",
      web: "open",
    });
    const { events } = await use.finding(
      SYSTEM,
      findings.find(({ resolution }) => resolution === "declared")!,
    );
    expect(events.at(-1)!.text).toBe(`The code declares the live value. Checked at commit ${fix.slice(0, 7)}.`);
  });
});
