/** `npm run bench`: Suture beside `terraform plan -refresh-only`, as ratios from one run. `-- --quick` stops at 501. */
import assert from "node:assert/strict";
import { availableParallelism, cpus } from "node:os";
import { resolve } from "node:path";
import { findProvider } from "../../lib/sandbox/tools";
import { requireProgram, startMoto, startProxy, SUTURE_BIN, terraformIn } from "../support";
import type { Reply } from "../support/proxy";
import { buildEstate, type Stack } from "./estate";
import { measureEvaluation } from "./evaluation";
import { type Cost, measureProcess, medians } from "./measure";
import { startWorker } from "./worker";

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

const DELAYS = [0, 30];
const rows: string[] = [];
const say = (message: string) => console.error(`[${Math.round(performance.now() / 1000)} s] ${message}`);
const labelled = (work: string, delay: number) => `${work}${delay ? `, +${delay} ms` : ""}`;
const UNITS = {
  seconds: (it: number) => `${it.toFixed(2)} s`,
  calls: (it: number) => `${it} calls`,
  megabytes: (it: number) => `${Math.round(it)} MB`,
};

function addRow(
  work: string,
  key: keyof Cost,
  ours: Cost,
  theirs: Cost,
  target: { atLeast: number } | { atMost: number },
) {
  const ratio = "atLeast" in target ? theirs[key] / ours[key] : ours[key] / theirs[key];
  const [result, goal, isMet] =
    "atLeast" in target
      ? [
          `${ratio.toFixed(1)}x ${key === "seconds" ? "faster" : key === "calls" ? "fewer" : "less"}`,
          `at least ${target.atLeast}x`,
          ratio >= target.atLeast,
        ]
      : [
          `${ratio.toFixed(1)}x as much`,
          target.atMost === Infinity ? "none" : `at most ${target.atMost}x`,
          ratio <= target.atMost,
        ];
  rows.push(
    `| ${work} | ${UNITS[key](ours[key])} | ${UNITS[key](theirs[key])} | ${result} | ${goal}${isMet ? "" : ": **missed**"} |`,
  );
  say(rows.at(-1)!);
}

const moto = await startMoto();
const proxy = await startProxy(moto.url);
// Terraform runs as its users have it, without the rig's short cuts.
const env = { ...moto.env, ...proxy.env, GOGC: "100", GOMEMLIMIT: "off" };
const plugins = `-plugin-dir=${resolve(findProvider("aws")!, "../../..")}`;
let worker: Awaited<ReturnType<typeof startWorker>> | undefined;

async function counted<T>(work: () => Promise<T>) {
  proxy.calls.length = 0;
  const result = await work();
  // The worker asks the audit log in the background.
  return { megabytes: 0, ...result, calls: proxy.calls.filter(({ service }) => service !== "cloudtrail").length };
}

/** A fast scan that compared nothing would be no result. */
function check(summary: Record<string, number>, { resources, drifted }: Stack) {
  assert.deepEqual([summary.drift, summary["in-sync"]], [drifted, resources - drifted], JSON.stringify(summary));
}

const coldScan = (stack: Stack) =>
  counted(async () => {
    const run = await measureProcess(process.execPath, [SUTURE_BIN, "scan", ".", "--json"], { cwd: stack.folder, env });
    assert.notEqual(run.code, 1, run.stderr);
    check(JSON.parse(run.stdout).summary, stack);
    return run;
  });

const warmScan = (stacks: Stack[]) =>
  counted(async () => {
    const { seconds, summaries } = await worker!.scan(stacks.map(({ name }) => name));
    stacks.forEach((stack, index) => check(summaries[index]!, stack));
    return { seconds };
  });

/** moto's EC2 listings take quadratic time, so Suture's own growth shows only when their replies are replayed. */
async function ownCosts(stack: Stack) {
  const replies = new Map<string, Promise<Reply>>();
  proxy.intercept = ({ service, action, path, body }, forward) => {
    const key = [service, action, path, body].join(" ");
    return replies.get(key) ?? replies.set(key, forward()).get(key);
  };
  proxy.delayMs = 0;
  const onMoto = await coldScan(stack);
  const replayed: Cost[] = [];
  for (const delay of DELAYS) {
    proxy.delayMs = delay;
    replayed.push(await coldScan(stack));
  }
  Object.assign(proxy, { intercept: undefined, delayMs: 0 });
  return { onMoto, replayed };
}

const initialised = new Set<Stack>();
async function plan(stack: Stack) {
  if (!initialised.has(stack)) await terraformIn(stack.folder, { env }).init(plugins);
  initialised.add(stack);
  return counted(async () => {
    const run = await measureProcess(requireProgram("terraform"), ["plan", "-refresh-only", "-lock=false"], {
      cwd: stack.folder,
      env,
    });
    assert.equal(run.code, 0, run.stderr);
    return run;
  });
}

try {
  say("Building an account of 501 resources");
  const estate = await buildEstate(moto);
  await estate.growTo(50);
  const whole = await estate.addStack("whole", 0, 50, { withVpc: true });
  const twenty: Stack[] = [];
  for (let index = 0; index < 20; index++) {
    twenty.push(await estate.addStack(`part-${index}`, Math.floor(index * 2.5), Math.floor((index + 1) * 2.5)));
  }
  worker = await startWorker(
    proxy.url,
    estate.repository.path,
    [whole, ...twenty].map(({ name }) => name),
  );
  for (const stacks of [[whole], twenty, [whole]]) await warmScan(stacks);

  for (const delay of DELAYS) {
    proxy.delayMs = delay;
    const label = (work: string) => labelled(work, delay);
    const [terraform, cold, warm] = await medians(
      () => plan(whole),
      () => coldScan(whole),
      () => warmScan([whole]),
    );
    addRow(label("Cold `suture scan`, 501 resources"), "seconds", cold, terraform, { atLeast: 6 });
    if (!delay) addRow("… its API calls", "calls", cold, terraform, { atLeast: 8 });
    if (!delay) addRow("… its peak memory", "megabytes", cold, terraform, { atLeast: 2 });
    addRow(label("The same from a running worker"), "seconds", warm, terraform, {
      atLeast: 12,
    });
    // The stacks are ten of 20 resources and ten of 30, so one plan of each size stands for ten.
    const seconds = 10 * ((await plan(twenty[0]!)).seconds + (await plan(twenty[1]!)).seconds);
    const [together] = await medians(() => warmScan(twenty));
    addRow(label("20 stacks sharing listings"), "seconds", together, { ...terraform, seconds }, { atLeast: 20 });
  }

  if (!process.argv.includes("--quick")) {
    const small = await ownCosts(whole);
    say("Growing the account to 5,001 resources");
    await estate.growTo(500);
    const ten = await estate.addStack("ten", 251, 252);
    for (const delay of DELAYS) {
      proxy.delayMs = delay;
      const [ours] = await medians(() => coldScan(ten));
      addRow(labelled("10 resources in an account of 5,001", delay), "seconds", ours, await plan(ten), { atLeast: 1 });
    }
    const large = await ownCosts(await estate.addStack("large", 0, 500, { withVpc: true }));
    const growth = "5,001 resources against our own 501";
    addRow(`${growth}, with moto's time`, "seconds", large.onMoto, small.onMoto, { atMost: Infinity });
    DELAYS.forEach((delay, index) => {
      addRow(
        labelled(`${growth}, replies replayed`, delay),
        "seconds",
        large.replayed[index]!,
        small.replayed[index]!,
        { atMost: 12 },
      );
    });
    addRow("… its peak memory", "megabytes", large.onMoto, small.onMoto, { atMost: 12 });
  }
  const [few, many] = await measureEvaluation();
  addRow("Evaluating 5,000 instances against 500", "seconds", many, few, { atMost: 12 });

  const { terraform_version } = JSON.parse(await terraformIn(whole.folder).exec("version", "-json"));
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}, Terraform ${terraform_version}.\n`,
  );
  console.log(["| Work | Suture | Compared with | Result | Target |", "|---|---|---|---|---|", ...rows].join("\n"));
} finally {
  await worker?.stop();
  await Promise.all([proxy.stop(), moto.stop()]);
}
