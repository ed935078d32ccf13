/** One stack with a written state, whose repository is on a loopback forge. The journey uses it too. */
import { createHmac, randomUUID } from "node:crypto";
import { CloudWatchLogs } from "@aws-sdk/client-cloudwatch-logs";
import type { Forge } from "../../../lib/git/web-url";
import { startForge } from "../../../lib/sandbox/forge/server";
import type { ClientConfig } from "../../../lib/sandbox/moto";
import { tempFolder, tempRepository } from "../../support/folders";
import { checkedAgainstGitHub } from "./github-description";

export const ADDRESS = "aws_cloudwatch_log_group.orders";

/** `call` runs one of the server's actions as an admin. */
export async function reviewedEstate(
  kind: Forge["kind"],
  cloud: ClientConfig,
  call: (action: string, input: object) => Promise<any>,
) {
  const logs = new CloudWatchLogs(cloud);
  const logGroupName = `/orders/${randomUUID()}`;
  const setDays = (retentionInDays: number) => logs.putRetentionPolicy({ logGroupName, retentionInDays });
  await logs.createLogGroup({ logGroupName });
  await setDays(7);
  const arn = (await logs.describeLogGroups({ logGroupNamePrefix: logGroupName })).logGroups![0].arn!.replace(
    /:\*$/,
    "",
  );
  const resource = {
    mode: "managed",
    type: "aws_cloudwatch_log_group",
    name: "orders",
    provider: 'provider["registry.terraform.io/hashicorp/aws"]',
    instances: [
      { attributes: { id: logGroupName, name: logGroupName, arn, retention_in_days: 7, tags: {}, tags_all: {} } },
    ],
  };
  const state = { version: 4, serial: 1, lineage: randomUUID(), outputs: {}, resources: [resource] };
  const repository = await tempRepository({
    "orders/provider.tf": 'provider "aws" {\n  region = "us-east-1"\n}\n',
    "orders/main.tf": `resource "aws_cloudwatch_log_group" "orders" {\n  name              = "${logGroupName}"\n  retention_in_days = 7\n}\n`,
  });
  const faults: string[] = [];
  const hosted = await startForge(kind, repository, kind === "github" ? checkedAgainstGitHub(faults) : undefined);

  const folder = await tempFolder({ "orders.tfstate": JSON.stringify(state) });
  const backend = await call("saveBackend", { name: "orders", config: { type: "local", folder } });
  const config = { remote: { kind: "local", path: repository.path }, branch: "main", forge: { kind, url: hosted.url } };
  const { id } = await call("saveRepository", { name: "orders", config, secrets: { token: hosted.token } });
  const where = { backend: "orders", state: "orders.tfstate", repository: "orders", root: "orders" };
  const stack = await call("addStack", {
    name: "orders",
    ...where,
    labels: ["env=orders"],
    settings: { depth: "quick" },
  });
  const hook = await call("createWebhookSecret", { id });

  /** Adds a commit to a branch, which starts from `main`. By default it changes nothing that is live. */
  async function push(
    branch: string,
    files = { "orders/outputs.tf": `output "id" {\n  value = "${randomUUID()}"\n}\n` } as object,
  ) {
    await repository.git(
      "checkout",
      "-q",
      ...((await repository.git("branch", "--list", branch)) ? [] : ["-b"]),
      branch,
    );
    const head = await repository.commit("Change the code", files as Record<string, string>);
    await repository.git("checkout", "-q", "main");
    return head;
  }

  /** What the forge sends when a request opens or moves. */
  function webhook(delivery: string = randomUUID(), secret: string = hook.secret) {
    const body = JSON.stringify(
      kind === "github" ? { action: "synchronize" } : { object_kind: "merge_request" },
      null,
      1,
    );
    const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
    const headers: Record<string, string> =
      kind === "github"
        ? { "x-github-event": "pull_request", "x-github-delivery": delivery, "x-hub-signature-256": signature }
        : { "x-gitlab-event": "Merge Request Hook", "idempotency-key": delivery, "x-gitlab-token": secret };
    return new Request(hook.url, { method: "POST", body, headers });
  }

  return {
    ...{ hosted, faults, repository, config, logs, arn, setDays, push, webhook },
    ids: { repository: id as string, backend: backend.id as string, stack: stack.id as string },
    async stop() {
      await hosted.server.stop();
      await logs.deleteLogGroup({ logGroupName });
    },
  };
}

export type ReviewedEstate = Awaited<ReturnType<typeof reviewedEstate>>;
