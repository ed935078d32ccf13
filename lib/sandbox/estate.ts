import { CreateBucketCommand, S3Client } from "@aws-sdk/client-s3";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { applyAnalytics, CAN_RUN_AZURERM, changeAnalytics } from "./analytics";
import { type Announcer, startAnnouncer } from "./announced-changes";
import { TENANT } from "./azure/entra";
import { type AzureServer, startAzure, SUBSCRIPTION } from "./azure/server";
import { changeProduction, changeStaging, shortenAuditRetention } from "./console-changes";
import { type DigitalOceanServer, startDigitalOcean } from "./digitalocean-server";
import { applyEdge, changeEdge } from "./edge";
import { type AccessKeys, emulatorEnvironment } from "./environment";
import { openExampleRequest } from "./forge/example-request";
import { type LoopbackForge, startForge } from "./forge/server";
import { APPLIED_HISTORY, commitHistory, UNAPPLIED_HISTORY } from "./history";
import { type Moto, startMoto } from "./moto";
import { type Environment, runOrThrow } from "./processes";
import { initRepository, type Repository } from "./repository";
import { terraformIn } from "./terraform";
import { ensureTools, requireProgram } from "./tools";

export interface SandboxAccount {
  name: string;
  id: string;
  regions: string[];
  keys: AccessKeys;
}

export interface Sandbox {
  /** moto's URL: the endpoint of every account and of the backend. */
  endpoint: string;
  accounts: SandboxAccount[];
  /** Production's queue of events. */
  announcer: Announcer;
  /** A stand-in for DigitalOcean, which holds the resources of the folder `edge`. */
  digitalOcean: { url: string; token: string };
  /** A stand-in for Azure, which holds the resources of the folder `analytics`. */
  azure: { url: string; ca: string; tenantId: string; subscriptionId: string; clientId: string; secret: string };
  backend: { bucket: string; region: string; keys: AccessKeys };
  repository: { path: string; branch: string };
  /** A stand-in for GitHub. After `drift`, it has one open pull request. */
  forge: { url: string; token: string };
  /** The folders of the repository that were applied. */
  roots: string[];
  /** A whole environment for `suture`, `tofu` or `terragrunt`, as the production account. */
  env: Environment;
  /** Makes the console changes and the unapplied commit. Call it once; until then every stack is in sync. */
  drift(): Promise<void>;
  stop(): Promise<void>;
}

type Progress = (message: string) => void;

const STATE_BUCKET = "example-terraform-state";
const TOFU_ROOTS = ["envs/production", "envs/staging", "data"];
const TERRAGRUNT_UNIT = "live/audit";

/** Starts an emulated AWS and applies the example repository to it with real OpenTofu. All of it is temporary. */
export async function startSandbox(onProgress: Progress = () => {}): Promise<Sandbox> {
  await ensureTools(
    { programs: ["tofu", "terragrunt", "moto_server"], providers: CAN_RUN_AZURERM ? ["aws", "azurerm"] : ["aws"] },
    onProgress,
  );
  onProgress("Starting moto, an AWS emulator");
  const moto = await startMoto();
  const digitalOcean = await startDigitalOcean();
  const azure = await startAzure();
  const folder = await mkdtemp(join(tmpdir(), "suture-sandbox-"));
  const repository = await initRepository(join(folder, "infrastructure"));
  const forge = await startForge("github", repository);
  const stop = async (): Promise<void> => {
    await Promise.all([moto.stop(), digitalOcean.stop(), azure.stop(), forge.server.stop()]);
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  try {
    return { ...(await buildEstate({ moto, digitalOcean, azure }, { repository, forge }, folder, onProgress)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function buildEstate(
  { moto, digitalOcean, azure }: { moto: Moto; digitalOcean: DigitalOceanServer; azure: AzureServer },
  { repository, forge }: { repository: Repository; forge: LoopbackForge },
  folder: string,
  onProgress: Progress,
): Promise<Omit<Sandbox, "stop">> {
  const account = async (name: string, id: string, region: string): Promise<SandboxAccount> => ({
    name,
    id,
    regions: [region],
    keys: await moto.keysFor(id),
  });
  const production = await account("production", "111111111111", "us-east-1");
  const staging = await account("staging", "222222222222", "eu-west-1");
  const configOf = ({ regions, keys }: SandboxAccount) => moto.config(regions[0], keys);
  await new S3Client(configOf(production)).send(new CreateBucketCommand({ Bucket: STATE_BUCKET }));
  await applyEdge(digitalOcean, configOf(production), STATE_BUCKET);
  await applyAnalytics(azure, configOf(production), STATE_BUCKET);
  const { clientId, secret } = azure.entra.add("Owner");

  onProgress("Writing the example repository and its history");
  await commitHistory(repository, APPLIED_HISTORY);
  // As in a pipeline, the tools run in a checkout of their own and leave the repository clean.
  const checkout = join(folder, "checkout");
  await cp(repository.path, checkout, { recursive: true });

  const env = emulatorEnvironment(moto.url, production.keys);
  const terragrunt = (...args: string[]): Promise<string> =>
    runOrThrow(requireProgram("terragrunt"), ["run", "--", "apply", "-auto-approve", ...args], {
      cwd: join(checkout, TERRAGRUNT_UNIT),
      env: {
        ...env,
        TG_TF_PATH: requireProgram("tofu"),
        TG_NON_INTERACTIVE: "true",
        TG_NO_AUTO_PROVIDER_CACHE_DIR: "true",
      },
    });
  const apply = async (root: string): Promise<void> => {
    const tofu = terraformIn(join(checkout, root), { binary: "tofu", env });
    await (root === TERRAGRUNT_UNIT ? terragrunt() : tofu.init().then(() => tofu.apply()));
    onProgress(`Applied ${root}`);
  };
  const roots = [...TOFU_ROOTS, TERRAGRUNT_UNIT];
  onProgress(`Applying ${roots.length} stacks with OpenTofu, which takes about a minute`);
  // Let every run end before reporting a failure, so that none outlives the emulator.
  const failure = (await Promise.allSettled(roots.map(apply))).find((result) => result.status === "rejected");
  if (failure) throw failure.reason;

  return {
    endpoint: moto.url,
    accounts: [production, staging],
    announcer: await startAnnouncer(configOf(production), production.id),
    digitalOcean: { url: digitalOcean.url, token: digitalOcean.token },
    azure: { url: azure.url, ca: azure.ca, tenantId: TENANT, subscriptionId: SUBSCRIPTION, clientId, secret },
    backend: { bucket: STATE_BUCKET, region: "us-east-1", keys: production.keys },
    repository: { path: repository.path, branch: "main" },
    forge: { url: forge.url, token: forge.token },
    roots,
    env,
    async drift() {
      onProgress("Changing things behind OpenTofu's back, as a person in the console would");
      changeEdge(digitalOcean);
      changeAnalytics(azure);
      await shortenAuditRetention(configOf(production));
      await Promise.all([
        terragrunt("-refresh-only"),
        changeProduction(configOf(production)),
        changeStaging(configOf(staging)),
        commitHistory(repository, UNAPPLIED_HISTORY).then(() => openExampleRequest(forge, repository)),
      ]);
    },
  };
}
