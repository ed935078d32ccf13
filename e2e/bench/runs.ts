/** The runs that are timed. Each is checked for exactly the planted drift: a fast one that missed it is no result. */
import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { findProvider } from "../../lib/sandbox/tools";
import { providerLogsOff } from "../../lib/terraform/provider-logs";
import { emulatorEnvironment, requireProgram, SUTURE_BIN, tempFolder, terraformIn } from "../support";
import type { Account } from "./account";
import { type Cost, measureProcess } from "./measure";
import { commitStacks, type Stack } from "./stacks";
import { startWorker, type Worker, type WorkerOptions } from "./worker";

/** The rig's short cuts are taken back, so that both programs run as their users have them. */
const DEFAULTS = {
  GOGC: "100",
  GOMEMLIMIT: "off",
  ...Object.fromEntries(Object.keys(providerLogsOff("aws")).map((name) => [name, ""])),
};

export type Runs = Awaited<ReturnType<typeof prepareRuns>>;

function check({ mode, summary }: any, { resources, drifted }: Stack, wanted: string) {
  const found = [mode, summary.drift, summary["in-sync"]];
  assert.deepEqual(found, [wanted, drifted, resources - drifted], `${mode} ${JSON.stringify(summary)}`);
}

export async function userSettings() {
  const mirror = JSON.stringify(resolve(findProvider("aws")!, "../../.."));
  const home = await tempFolder({
    "terraform.rc": `provider_installation {\n  filesystem_mirror {\n    path = ${mirror}\n  }\n}\n`,
  });
  // The provider's own binary, in place of the rig's launcher.
  const providers = { TF_CLI_CONFIG_FILE: join(home, "terraform.rc"), SUTURE_PROVIDERS_DIR: join(home, "providers") };
  return { ...DEFAULTS, ...providers };
}

export async function prepareRuns(account: Account) {
  const settings = await userSettings();
  const repository = await commitStacks(account.vpcId, settings);
  const env = { ...emulatorEnvironment(account.url, { accessKeyId: "bench", secretAccessKey: "bench" }), ...settings };
  const initialised = new Set<Stack>();

  return {
    scan: (stack: Stack, ...flags: string[]): Promise<Cost> =>
      account.counting(async () => {
        const args = [SUTURE_BIN, "scan", ".", "--json", ...flags];
        const run = await measureProcess(process.execPath, args, { cwd: join(repository, stack.name), env });
        assert.notEqual(run.code, 1, run.stderr);
        const report = JSON.parse(run.stdout);
        // A warning would say that the sweep stood in for the provider.
        assert.deepEqual(report.diagnostics, []);
        check(report, stack, flags.includes("--quick") ? "sweep" : "full");
        return run;
      }),

    async plan(stack: Stack, ...flags: string[]): Promise<Cost> {
      const cwd = join(repository, stack.name);
      if (!initialised.has(stack)) await terraformIn(cwd, { env }).init();
      initialised.add(stack);
      return account.counting(async () => {
        const args = ["plan", "-lock=false", "-no-color", ...flags];
        const run = await measureProcess(requireProgram("terraform"), args, { cwd, env });
        const outcome = stack.drifted ? `Plan: 0 to add, ${stack.drifted} to change, 0 to destroy.` : "No changes.";
        assert.ok(run.stdout.includes(outcome), run.stdout + run.stderr);
        return run;
      });
    },

    /** `work` gets a run that scans all of `stacks`, from a worker that has scanned them once. */
    async withWorker<T>(
      stacks: Stack[],
      work: (scanAll: () => Promise<Cost>, worker: Worker) => Promise<T>,
      options?: WorkerOptions,
    ): Promise<T> {
      const names = stacks.map(({ name }) => name);
      const worker = await startWorker(account.url, repository, names, settings, options);
      const mode = options?.depth === "quick" ? "sweep" : "full";
      const scanAll = () =>
        account.counting(async () => {
          const { seconds, scans } = await worker.scan();
          stacks.forEach((stack, at) =>
            check({ ...JSON.parse(scans[at]!.heading ?? "{}"), ...scans[at] }, stack, mode),
          );
          return { seconds, megabytes: 0 };
        });
      try {
        await scanAll();
        return await work(scanAll, worker);
      } finally {
        await worker.stop();
      }
    },
  };
}
