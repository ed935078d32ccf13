import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UserError } from "../base/user-error";
import { CAN_RUN_AZURERM } from "../sandbox/analytics";
import { type Sandbox, startSandbox } from "../sandbox/estate";
import { SYSTEM } from "../server/access/roles";
import { offerConsoleChanges } from "../server/events/sources/console-change";
import * as use from "../server/registry";
import { stepProgress } from "./step-progress";

const POLL_MS = 250;
const { say, end: endProgress } = stepProgress();

/** The sandbox's server gets none of the caller's credentials, database or key. */
function sealOff(sandbox: Sandbox): void {
  for (const name of Object.keys(process.env)) {
    if (
      /^(AWS_|GOOGLE_|CLOUDSDK_|DIGITALOCEAN_|PROXMOX_|PM_|ARM_|AZURE_|TF_|DATABASE_URL$|SUTURE_ENCRYPTION_KEY$)/.test(
        name,
      )
    )
      delete process.env[name];
  }
  Object.assign(process.env, sandbox.env, { SUTURE_SANDBOX_ENDPOINT: sandbox.endpoint });
  process.env.SUTURE_LOG_LEVEL ??= "warn";
}

async function registerAzure({ azure: { url: endpoint, clientId, secret, ...place } }: Sandbox): Promise<string> {
  const auth = { method: "secret", clientId } as const;
  const config = { cloud: "azure", endpoint, ...place, read: auth, write: auth } as const;
  const secrets = { read: { clientSecret: secret }, write: { clientSecret: secret } };
  return (await use.saveAccount(SYSTEM, { name: "analytics", config, secrets })).id;
}

/** DigitalOcean's provider is not among the sandbox's tools. */
const QUICK_ROOTS = CAN_RUN_AZURERM ? ["edge"] : ["edge", "analytics"];

/** The same steps as a person takes on the Connections page. */
async function register(sandbox: Sandbox): Promise<string[]> {
  const { endpoint, accounts, announcer, digitalOcean, backend, repository, forge } = sandbox;
  const accountIds: string[] = [];
  for (const {
    name,
    regions,
    keys: { accessKeyId, ...secret },
  } of accounts) {
    const auth = { method: "keys", accessKeyId } as const;
    const events = name === "production" ? { queueUrl: announcer.queueUrl } : undefined;
    const config = { cloud: "aws", regions, endpoint, events, read: auth, write: auth } as const;
    accountIds.push((await use.saveAccount(SYSTEM, { name, config, secrets: { read: secret, write: secret } })).id);
  }
  const [auth, secret] = [{ method: "token" } as const, { token: digitalOcean.token }];
  const config = { cloud: "digitalocean", endpoint: digitalOcean.url, read: auth, write: auth } as const;
  accountIds.push(
    (await use.saveAccount(SYSTEM, { name: "edge", config, secrets: { read: secret, write: secret } })).id,
  );
  const { accessKeyId, ...secrets } = backend.keys;
  const { id: backendId } = await use.saveBackend(SYSTEM, {
    name: "terraform-state",
    config: {
      type: "s3",
      bucket: backend.bucket,
      region: backend.region,
      endpoint,
      auth: { method: "keys", accessKeyId },
    },
    secrets,
  });
  const { id: repositoryId } = await use.saveRepository(SYSTEM, {
    name: "infrastructure",
    config: {
      remote: { kind: "local", path: repository.path },
      branch: repository.branch,
      forge: { kind: "github", url: forge.url },
    },
    secrets: { token: forge.token },
  });

  const task = await use.startDiscovery(SYSTEM, { backendId, repositoryId });
  let found = await use.discovery(SYSTEM, task);
  for (; found.status === "pending"; found = await use.discovery(SYSTEM, task)) await sleep(POLL_MS);
  if (!found.result) throw new UserError(found.error ?? "Discovery failed.");
  await use.registerStacks(SYSTEM, {
    stacks: found.result.states.map(({ name, location, root }) => ({
      name,
      location,
      root,
      backendId,
      repositoryId: root === undefined ? undefined : repositoryId,
      labels: [name.includes("staging") ? "env=staging" : "env=production"],
      settings: { inputsComplete: true, depth: QUICK_ROOTS.includes(root ?? "") ? "quick" : "full" },
    })),
  });
  return accountIds;
}

async function scansToFinish(): Promise<void> {
  const said = new Set<string>();
  for (
    let activity = await use.scanActivity(SYSTEM, {});
    activity.total > 0;
    activity = await use.scanActivity(SYSTEM, {})
  ) {
    for (const { stackName, status } of activity.active) {
      if (status === "running" && !said.has(stackName)) say(`Scanning ${stackName}`);
      if (status === "running") said.add(stackName);
    }
    await sleep(POLL_MS);
  }
}

export async function prepareSandbox(): Promise<{ dataDir: string; populate(): Promise<void>; stop(): Promise<void> }> {
  const sandbox = await startSandbox(say);
  const dataDir = await mkdtemp(join(tmpdir(), "suture-sandbox-data-"));
  sealOff(sandbox);
  offerConsoleChanges(sandbox.announcer.change);
  return {
    dataDir,
    async populate() {
      say("Registering the accounts, the state bucket and the repository");
      const azureId = await registerAzure(sandbox);
      const accountIds = await register(sandbox);
      await scansToFinish();
      await sandbox.drift();
      await use.queueAllScans(SYSTEM, {});
      for (const id of accountIds) await use.watchUnmanaged(SYSTEM, { id, depth: "quick" });
      // Only a full search asks Resource Graph. It starts no provider.
      await use.watchUnmanaged(SYSTEM, { id: azureId, depth: "full" });
      await scansToFinish();
      // Last, so that the review has findings to link to. The start does not wait for it.
      for (const { id } of await use.repositories(SYSTEM, {}))
        await use.saveReviewSettings(SYSTEM, { id, enabled: true });
      say(`Found ${(await use.findings(SYSTEM, {})).total} things to look at`);
      endProgress();
    },
    async stop() {
      await sandbox.stop();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
}
