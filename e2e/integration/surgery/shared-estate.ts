import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import { SYSTEM } from "../../../lib/server/access/roles";
import * as use from "../../../lib/server/registry";
import { db } from "../../../lib/server/runtime";
import { tempFolder, tempRepository } from "../../support";
import { accountAt } from "../server/accounts";
import { work } from "../server/installation";

export const SHARED = "module.logs.aws_cloudwatch_log_group.this";
export const own = (name: string) => `aws_cloudwatch_log_group.${name}`;
const OWN = ["a", "b", "c"];

const group = (label: string, name: string) =>
  `resource "aws_cloudwatch_log_group" "${label}" {\n  name              = ${name}\n  retention_in_days = 7\n}\n`;

let estates = 0;

/** Two stacks that share a module, with written states. Every log group of `staging` has drifted from 7 days to 30. */
export async function sharedEstate(moto) {
  const logs = new CloudWatchLogs(moto.config());
  const prefix = `/${++estates}`;
  const files = { "modules/logs/main.tf": `variable "name" {}\n${group("this", "var.name")}` };
  const states = {};
  const setDays = (name: string, retentionInDays: number, stack = "staging") =>
    logs.putRetentionPolicy({ logGroupName: `${prefix}/${stack}/${name}`, retentionInDays });
  for (const stack of ["staging", "production"]) {
    const names = stack === "staging" ? OWN : [];
    files[`${stack}/main.tf`] =
      `provider "aws" {\n  region = "us-east-1"\n}\nmodule "logs" {\n  source = "../modules/logs"\n  name = "${prefix}/${stack}/this"\n}\n`;
    for (const name of names) files[`${stack}/${name}.tf`] = group(name, `"${prefix}/${stack}/${name}"`);
    const resources = [];
    for (const name of ["this", ...names]) {
      const id = `${prefix}/${stack}/${name}`;
      await logs.createLogGroup({ logGroupName: id });
      await setDays(name, stack === "staging" ? 30 : 7, stack);
      const arn = `arn:aws:logs:us-east-1:123456789012:log-group:${id}`;
      resources.push({
        module: name === "this" ? "module.logs" : undefined,
        mode: "managed",
        type: "aws_cloudwatch_log_group",
        name,
        provider: 'provider["registry.terraform.io/hashicorp/aws"]',
        instances: [{ attributes: { id, name: id, arn, retention_in_days: 7 } }],
      });
    }
    states[`${stack}.tfstate`] = JSON.stringify({ version: 4, serial: 1, lineage: stack, outputs: {}, resources });
  }
  const repository = await tempRepository(files);
  await use.saveAccount(SYSTEM, { ...accountAt(moto.url), name: "main" });
  await use.saveBackend(SYSTEM, { name: "states", config: { type: "local", folder: await tempFolder(states) } });
  await use.saveRepository(SYSTEM, {
    name: "infra",
    config: { remote: { kind: "local", path: repository.path }, branch: "main" },
  });
  const ids: Record<string, string> = {};
  for (const name of ["staging", "production"]) {
    const given = { name, backend: "states", state: `${name}.tfstate`, repository: "infra", root: name };
    const { id } = await use.addStack(SYSTEM, given);
    const settings = { depth: "quick", protected: name === "production" };
    await db().stack.update({ where: { id }, data: { labels: `env=${name}`, settings } });
    ids[name] = id;
  }
  await work("scan");
  return { repository, ids, setDays };
}
