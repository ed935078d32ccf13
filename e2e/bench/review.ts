/** A review of one stack among 500 roots, beside a scan of that stack. It has a small account of its own. */
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { sdkCaller } from "../integration/clouds/aws/changes";
import { emulatorEnvironment, startMoto, SUTURE_BIN, tempRepository, terraformIn } from "../support";
import { type Account, serve } from "./account";
import { bucketOf, rootModule, SERVICE_MODULE, serviceName } from "./code";
import { type Cost, measureProcess, medians } from "./measure";
import { userSettings } from "./runs";
import { atMost } from "./table";

const ROOTS = 500;
const STACK = "reviewed";

export async function measureReview(times: number): Promise<string[]> {
  const settings = await userSettings();
  const others = Array.from({ length: ROOTS - 1 }, (_, at) => rootModule(`root-${at}`, at, at + 1, "vpc-0"));
  const files = Object.assign({ "modules/service/main.tf": SERVICE_MODULE }, rootModule(STACK, 0, 1), ...others);
  const repository = await tempRepository(files);
  const cwd = repository.path;

  const timed = (account: Account, args: string[], check: (output: any) => void) => (): Promise<Cost> =>
    account.counting(async () => {
      const env = {
        ...emulatorEnvironment(account.url, { accessKeyId: "bench", secretAccessKey: "bench" }),
        ...settings,
      };
      const run = await measureProcess(process.execPath, [SUTURE_BIN, ...args, "--json"], { cwd, env });
      assert.equal(run.code, 2, run.stdout + run.stderr);
      check(JSON.parse(run.stdout));
      return run;
    });
  const runsOn = (account: Account) =>
    [[], ["--quick"]].flatMap((flags) => [
      timed(account, ["review", "--base", "main", ...flags], ({ stacks }) =>
        assert.deepEqual(
          stacks.map(({ stackName, undoes }: any) => [stackName, undoes.length]),
          [[STACK, 1]],
        ),
      ),
      timed(account, ["scan", STACK, ...flags], ({ summary }) => assert.equal(summary.drift, 1)),
    ]);

  const recording = { vpcId: "", replies: {} };
  const moto = await startMoto();
  try {
    const aws = sdkCaller(moto.config());
    await aws("s3", "CreateBucket", { Bucket: bucketOf(STACK) });
    const terraform = terraformIn(join(cwd, STACK), { env: { ...moto.env, ...settings } });
    await terraform.init();
    await terraform.apply();
    // moto drops the tags that come with CreateBucket.
    await terraform.apply();
    await aws("logs", "PutRetentionPolicy", { logGroupName: `/services/${serviceName(0)}`, retentionInDays: 60 });
    await repository.commit("Lock the provider");
    // The base moves on, so that the review has to merge.
    await repository.git("branch", "topic");
    await repository.commit("Add a note", { "README.md": "Services\n" });
    await repository.git("checkout", "-q", "topic");
    const main = await readFile(join(cwd, STACK, "main.tf"), "utf8");
    await repository.commit("Add an output", { [`${STACK}/main.tf`]: `${main}output "size" { value = var.size }\n` });

    const recorder = await serve(recording, moto.url);
    for (const run of runsOn(recorder)) await run().catch((error) => recorder.stop().then(() => Promise.reject(error)));
    await recorder.stop();
  } finally {
    await moto.stop();
  }

  const account = await serve(recording);
  const [review, scan, quickReview, quickScan] = await medians(times, ...runsOn(account)).finally(account.stop);
  return [
    atMost(2, `Review among ${ROOTS} roots, against a scan`, "seconds", scan!, review!),
    atMost(2, "… both quick", "seconds", quickScan!, quickReview!),
  ];
}
