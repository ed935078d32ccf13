/** `npm run bench`: Suture beside `terraform plan -refresh-only`, as ratios from one run. `-- --quick` stops at 501. */
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { requireProgram, startMoto, startProxy, SUTURE_BIN, terraformIn } from "../rig";
import { buildEstate, type Stack } from "./estate";
import { measureEvaluation } from "./evaluation";
import { type Cost, measureProcess, median } from "./measure";

const DELAYS = [0, 30];
const rows: string[] = [];
const say = (message: string) => console.error(`[${Math.round(performance.now() / 1000)} s] ${message}`);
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
      : [`${ratio.toFixed(1)}x as much`, `at most ${target.atMost}x`, ratio <= target.atMost];
  rows.push(
    `| ${work} | ${UNITS[key](ours[key])} | ${UNITS[key](theirs[key])} | ${result} | ${goal}${isMet ? "" : ": **missed**"} |`,
  );
  say(rows.at(-1)!);
}

const moto = await startMoto();
const proxy = await startProxy(moto.url);
const env = { ...moto.env, ...proxy.env };
const worker = fork(fileURLToPath(new URL("worker.ts", import.meta.url)), { env });
worker.on("exit", (code) => code && process.exit(code));

async function counted<T>(work: () => Promise<T>) {
  proxy.calls.length = 0;
  return { megabytes: 0, ...(await work()), calls: proxy.calls.length };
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
    worker.send({ gitDir: join(stacks[0]!.folder, "..", ".git"), names: stacks.map(({ name }) => name) });
    const [{ seconds, summaries }] = await once(worker, "message");
    stacks.forEach((stack, index) => check(summaries[index], stack));
    return { seconds };
  });

const initialised = new Set<Stack>();
async function plan(stack: Stack) {
  if (!initialised.has(stack)) await terraformIn(stack.folder, { env }).init();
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
  await warmScan([whole]);
  await warmScan(twenty);

  const small = new Map<number, Cost>();
  for (const delay of DELAYS) {
    proxy.delayMs = delay;
    const label = (work: string) => `${work}${delay ? `, +${delay} ms` : ""}`;
    const terraform = await plan(whole);
    const cold = await median(3, () => coldScan(whole));
    small.set(delay, cold);
    addRow(label("Cold `suture scan`, 501 resources"), "seconds", cold, terraform, { atLeast: 6 });
    if (!delay) addRow("… its API calls", "calls", cold, terraform, { atLeast: 8 });
    if (!delay) addRow("… its peak memory", "megabytes", cold, terraform, { atLeast: 2 });
    addRow(label("The same from a running worker"), "seconds", await median(3, () => warmScan([whole])), terraform, {
      atLeast: 12,
    });
    // The stacks are ten of 20 resources and ten of 30, so one plan of each size stands for ten.
    const seconds = 10 * ((await plan(twenty[0]!)).seconds + (await plan(twenty[1]!)).seconds);
    addRow(
      label("20 stacks sharing listings"),
      "seconds",
      await median(3, () => warmScan(twenty)),
      { ...terraform, seconds },
      { atLeast: 20 },
    );
  }

  if (!process.argv.includes("--quick")) {
    say("Growing the account to 5,001 resources");
    proxy.delayMs = 0;
    await estate.growTo(500);
    const ten = await estate.addStack("ten", 251, 252);
    const large = await estate.addStack("large", 0, 500, { withVpc: true });
    for (const delay of DELAYS) {
      proxy.delayMs = delay;
      const suffix = delay ? `, +${delay} ms` : "";
      addRow(
        `10 resources in an account of 5,001${suffix}`,
        "seconds",
        await median(3, () => coldScan(ten)),
        await plan(ten),
        { atLeast: 1 },
      );
      const cost = await coldScan(large);
      addRow(`5,001 resources against our own 501${suffix}`, "seconds", cost, small.get(delay)!, { atMost: 12 });
      if (!delay) addRow("… its peak memory", "megabytes", cost, small.get(delay)!, { atMost: 12 });
    }
  }
  const [few, many] = await measureEvaluation();
  addRow("Evaluating 5,000 instances against 500", "seconds", many, few, { atMost: 12 });

  const { terraform_version } = JSON.parse(await terraformIn(whole.folder).exec("version", "-json"));
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}, Terraform ${terraform_version}.\n`,
  );
  console.log(["| Work | Suture | Compared with | Result | Target |", "|---|---|---|---|---|", ...rows].join("\n"));
} finally {
  worker.kill();
  await Promise.all([proxy.stop(), moto.stop()]);
}
