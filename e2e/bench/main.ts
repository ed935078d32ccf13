/** `npm run bench -- [--record] [--runs N] [part…]`: Suture beside `terraform plan`, as ratios from one run. */
import assert from "node:assert/strict";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { terraformIn } from "../support";
import { isRecorded, record, replay } from "./account";
import { measureEvaluation } from "./evaluation";
import { measureEvents } from "./events";
import { type Cost, medians } from "./measure";
import { measureBlame, measureHistory } from "./repository";
import { measureReview } from "./review";
import { prepareRuns, type Runs } from "./runs";
import { LARGE, type Stack, TEN, TWENTY, WHOLE } from "./stacks";
import { besidePlans, growth, HEADING } from "./table";

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

const { values, positionals } = parseArgs({
  options: { record: { type: "boolean" }, runs: { type: "string", default: "3" } },
  allowPositionals: true,
});
const times = Number(values.runs);
const WIDE = "-parallelism=64";
const QUICK = { depth: "quick" } as const;
const say = (message: string) => console.error(`[${Math.round(performance.now() / 1000)} s] ${message}`);
const plansOf = ({ plan }: Runs, stack: Stack) => [() => plan(stack), () => plan(stack, WIDE)] as const;

const PARTS: Record<string, (runs: Runs) => Promise<string[]>> = {
  async cold(runs) {
    const scans = [() => runs.scan(WHOLE), () => runs.scan(WHOLE, "--quick")] as const;
    const [full, quick, ...plans] = await medians(times, ...scans, ...plansOf(runs, WHOLE));
    return [
      besidePlans("Cold full scan, 501 resources", "seconds", [full, ...plans], [3, 1.5]),
      besidePlans("… its peak memory", "megabytes", [full, ...plans], [1]),
      besidePlans("… its API calls", "calls", [full, ...plans]),
      besidePlans("Cold quick scan, 501 resources", "seconds", [quick, ...plans], [6]),
      besidePlans("… its peak memory", "megabytes", [quick, ...plans], [2]),
      besidePlans("… its API calls", "calls", [quick, ...plans]),
    ];
  },

  async small(runs) {
    const costs = await medians(times, () => runs.scan(TEN), ...plansOf(runs, TEN));
    return [besidePlans("Cold full scan, 10 resources", "seconds", costs, [3])];
  },

  async worker(runs) {
    const [ours] = await runs.withWorker(TWENTY, (scanAll) => medians(times, scanAll));
    // One plan of each size stands for its ten stacks.
    const twentyPlans = async (...flags: string[]): Promise<Cost> => {
      const [smaller, larger] = [await runs.plan(TWENTY[0]!, ...flags), await runs.plan(TWENTY[1]!, ...flags)];
      return { ...larger, seconds: 10 * (smaller.seconds + larger.seconds) };
    };
    const costs = [ours, await twentyPlans(), await twentyPlans(WIDE)];
    return [besidePlans("Full scans of 20 stacks, from a worker", "seconds", costs, [15])];
  },

  async "worker-quick"(runs) {
    const costs = await runs.withWorker([WHOLE], (scan) => medians(times, scan, ...plansOf(runs, WHOLE)), QUICK);
    return [besidePlans("Quick scan from a worker, 501 resources", "seconds", costs, [12])];
  },

  async growth({ scan }) {
    const [few, many] = [await scan(WHOLE), await scan(LARGE)];
    return [
      growth("Cold full scan, 5,001 against 501", "seconds", few, many),
      growth("… its peak memory", "megabytes", few, many),
      growth("… evaluating the code alone", "seconds", ...(await measureEvaluation())),
    ];
  },
};

/** Each of these has an account of its own. */
const OTHER_PARTS: Record<string, () => Promise<string[]>> = {
  history: () => measureHistory(times),
  blame: () => measureBlame(times),
  review: () => measureReview(times),
  events: () => measureEvents(times, values.record),
};

const NAMES = Object.keys({ ...PARTS, ...OTHER_PARTS });
const chosen = positionals.length > 0 ? positionals : NAMES;
assert.ok(Number.isInteger(times) && times > 0, "--runs takes a whole number above 0.");
assert.ok(
  chosen.every((part) => NAMES.includes(part)),
  `The parts are ${NAMES.join(", ")}.`,
);

async function measureScans(parts: string[]): Promise<string[]> {
  if (parts.length === 0) return [];
  if (values.record || !isRecorded()) {
    say("Building the account and recording its replies");
    await record(async (account) => {
      const { scan, plan, withWorker } = await prepareRuns(account);
      for (const stack of [TEN, WHOLE]) await scan(stack).then(() => scan(stack, "--quick"));
      for (const stack of [TEN, WHOLE, ...TWENTY.slice(0, 2)]) await plan(stack);
      await withWorker(TWENTY, async () => {});
      await withWorker([WHOLE], async () => {}, QUICK);
      await scan(LARGE);
    });
  }

  const account = await replay();
  try {
    const runs = await prepareRuns(account);
    // Caches the provider's schema, and brings its binary into memory for both programs.
    await runs.scan(TEN);
    const rows: string[] = [];
    for (const part of parts) {
      const found = await PARTS[part]!(runs);
      found.forEach(say);
      rows.push(...found);
    }
    return rows;
  } finally {
    await account.stop();
  }
}

const rows = await measureScans(chosen.filter((part) => Object.hasOwn(PARTS, part)));
for (const part of chosen) rows.push(...((await OTHER_PARTS[part]?.()) ?? []));
const { terraform_version } = JSON.parse(await terraformIn(".").exec("version", "-json"));
console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}, Terraform ${terraform_version}.\n`,
);
console.log([...HEADING, ...rows].join("\n"));
