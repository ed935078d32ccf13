/** Runs a stack's own binary on a private copy of its code. That runs the repository's code, with our rights. */
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import pLimit from "p-limit";
import { inTurn } from "../../base/cancel";
import type { Json } from "../../base/json";
import { isUserError, UserError } from "../../base/user-error";
import { EVERY_RUN } from "../../clouds/registry";
import { printValue } from "../../code/hcl/edit/print";
import { git } from "../../git/run";
import { secretTexts } from "../../secrets/mask";
import type { Runner, StackCode } from "../../stack/types";
import { parsePlan, type Plan } from "../../terraform/plan-json";
import { runBinary, runToTheEnd } from "../../terraform/run-binary";
import type { State } from "../../terraform/state";
import { secretsOf } from "../../terraform/state-secrets";
import { copyTree } from "./copy-tree";
import { refuseUnknownVariables, writeInputs } from "./inputs";
import { unsetProviderSettings } from "./unset-settings";

export interface WorkingCopyOptions extends Runner {
  code: StackCode;
  state: State;
  /**
   * With `copyOf`, the state as stored, the run is cut off from the real backend and can neither lock nor write it.
   * With `config`, it uses the real backend, completed by these settings; with `path`, that real local state.
   * Terragrunt always uses the real one.
   */
  backend: { copyOf: Buffer } | { config: Record<string, Json> } | { path: string };
  signal?: AbortSignal;
  onProgress?: (message: string) => void;
}

export interface WorkingCopy {
  /** Private, and removed afterwards. */
  scratch: string;
  /** Makes a saved plan, with the stack's variables and these flags. */
  plan(...flags: string[]): Promise<{ file: string; plan: Plan }>;
  /** Any subcommand; resolves to stdout. */
  run(...args: string[]): Promise<Buffer>;
  /** Has no time limit, is never signalled and outlives this process: an apply that is cut short can lose resources. */
  apply(...args: string[]): Promise<void>;
}

const DEFAULT_TIMEOUT_MS = 30 * 60_000;
const SECRET_VARIABLE = /SECRET|TOKEN|PASSWORD|PASSPHRASE|CREDENTIALS|_KEY$|_CONN_STR$/;
/** Terraform's provider cache is not safe to fill from two runs at once. */
const oneInitAtATime = pLimit(1);

export async function withWorkingCopy<T>(
  options: WorkingCopyOptions,
  use: (copy: WorkingCopy) => Promise<T>,
): Promise<T> {
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  const limit = new AbortController();
  const overdue = new UserError(
    `The run took longer than its limit of ${timeoutMs / 1000} s, and was stopped.`,
    "limit",
  );
  const startClock = (): NodeJS.Timeout => setTimeout(() => limit.abort(overdue), timeoutMs);
  let timer = startClock();
  const signal = AbortSignal.any([limit.signal, ...(options.signal ? [options.signal] : [])]);
  const scratch = await mkdtemp(join(tmpdir(), "suture-plan-"));
  try {
    const copy = await prepare({ ...options, signal }, scratch);
    return await use({
      ...copy,
      apply(...args) {
        clearTimeout(timer);
        return copy.apply(...args).finally(() => (timer = startClock()));
      },
    });
  } finally {
    clearTimeout(timer);
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function prepare(options: WorkingCopyOptions, scratch: string): Promise<WorkingCopy> {
  const { code, state, handed, signal, onProgress } = options;
  const { configuration, workspace = "default" } = code;
  refuseUnknownVariables(code.variables ?? [], configuration.variables);
  const root = await copyTree(configuration, scratch);
  const cwd = join(root, configuration.dir);
  const binary = options.binary ?? suggestBinary(state, options.env.PATH);
  const isUnit = configuration.kind === "terragrunt";
  // Terragrunt's own flags must come after those of TF_CLI_ARGS, so a unit gets these from the environment.
  const variables = (code.variables ?? []).filter(({ isAmbient }) => !(isAmbient && isUnit));
  const inputs = await writeInputs(variables, root, scratch);
  const cache = options.env.TF_PLUGIN_CACHE_DIR || join(options.cacheDir, "providers");
  await Promise.all([cache, join(scratch, "home")].map((folder) => mkdir(folder, { recursive: true })));

  const env = {
    HOME: join(scratch, "home"),
    ...inputs.env,
    ...options.env,
    ...EVERY_RUN.env,
    // Their variables are among the flags, with paths that hold in the copy.
    ...(variables.some(({ isAmbient }) => isAmbient) && {
      TF_CLI_ARGS: "",
      TF_CLI_ARGS_plan: "",
      TF_CLI_ARGS_apply: "",
    }),
    TF_DATA_DIR: undefined,
    TF_WORKSPACE: workspace === "default" ? undefined : workspace,
    TF_IN_AUTOMATION: "1",
    TF_INPUT: "0",
    CHECKPOINT_DISABLE: "1",
    TF_PLUGIN_CACHE_DIR: cache,
    // With no lock file there is no checksum to break, and the cache would go unused.
    ...(!existsSync(join(cwd, ".terraform.lock.hcl")) && { TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE: "true" }),
    ...(isUnit && {
      TG_TF_PATH: binary,
      TG_NON_INTERACTIVE: "true",
      TG_TF_FORWARD_STDOUT: "true",
      TG_LOG_FORMAT: "bare",
      TG_NO_COLOR: "true",
    }),
  };
  const credentials = Object.entries(env).flatMap(([name, value]) => (SECRET_VARIABLE.test(name) && value) || []);
  const settings = "config" in options.backend ? Object.values(options.backend.config) : [];
  const secrets = [
    ...secretsOf(state),
    ...secretTexts([...inputs.given, ...credentials, ...settings]),
    ...(handed?.secrets ?? []),
  ];
  const program = isUnit ? "terragrunt" : binary;
  const lead = isUnit ? ["run", "--"] : [];
  const run = (...args: string[]): Promise<Buffer> =>
    runBinary(program, [...lead, ...args], { cwd, env, secrets, signal });
  // OpenTofu evaluates variables in backends and module sources, which `init` and `show` read too.
  const earlyInputs = binary === "tofu" ? inputs.args : [];

  // Terragrunt's path functions look for the top of a repository.
  if (isUnit) await git(["init", "--quiet"], { cwd: root });
  const backendFlags = isUnit ? [] : await pointAtState(options, cwd, scratch);
  for (const [name, text] of Object.entries(handed?.files ?? {}))
    await writeFile(join(cwd, name), text, { flag: "wx", mode: 0o600 });
  onProgress?.(`Running ${program} init`);
  await inTurn(oneInitAtATime, () => run("init", "-no-color", ...backendFlags, ...earlyInputs), signal);
  await unsetProviderSettings(join(scratch, "code"), EVERY_RUN.unset);
  return {
    scratch,
    run,
    apply: (...args) =>
      runToTheEnd(program, [...lead, "apply", ...args], { cwd, env, secrets }, join(scratch, "apply.log")),
    async plan(...flags) {
      onProgress?.(`Running ${program} plan`);
      const file = join(scratch, "saved.tfplan");
      await run("plan", "-no-color", `-out=${file}`, ...inputs.args, ...flags).catch((cause: unknown) => {
        if (!isUserError(cause) || !handed?.withheld.length) throw cause;
        throw new UserError([cause.message, ...handed.withheld].join("\n"), cause.code, { cause });
      });
      return { file, plan: parsePlan(await run("show", "-json", "-no-color", ...earlyInputs, file)) };
    },
  };
}

/** Resolves to the flags for `init`. */
async function pointAtState({ backend, code }: WorkingCopyOptions, cwd: string, scratch: string): Promise<string[]> {
  if ("config" in backend) {
    const lines = Object.entries(backend.config).map(([name, value]) => `${name} = ${printValue(value)}\n`);
    const file = join(scratch, "settings.tfbackend");
    await writeFile(file, lines.join(""), { mode: 0o600 });
    return lines.length > 0 ? [`-backend-config=${file}`] : [];
  }
  const { workspace = "default" } = code;
  const file = "path" in backend ? backend.path : join(scratch, "states", workspace, "terraform.tfstate");
  if ("copyOf" in backend) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, backend.copyOf, { mode: 0o600 });
  }
  // Override files merge in order of name, so this one comes last. A local state left in the copy would be migrated.
  const local = workspace === "default" ? { path: file } : { workspace_dir: dirname(dirname(file)) };
  const override = { terraform: { backend: { local } } };
  await writeFile(join(cwd, "~suture_override.tf.json"), JSON.stringify(override), { flag: "wx" });
  for (const name of ["terraform.tfstate", "terraform.tfstate.d"])
    await rm(join(cwd, name), { recursive: true, force: true });
  return [];
}

function suggestBinary(state: State, path = ""): NonNullable<Runner["binary"]> {
  const isTofu = [...state.instances.values()].some(({ provider }) =>
    provider.source.startsWith("registry.opentofu.org/"),
  );
  const order = isTofu ? (["tofu", "terraform"] as const) : (["terraform", "tofu"] as const);
  const isInstalled = (name: string): boolean =>
    path.split(delimiter).some((folder) => existsSync(join(folder, name)) || existsSync(join(folder, `${name}.exe`)));
  return order.find(isInstalled) ?? order[0];
}
